import pytest

from crawlbeat.domain.common.url_keys import address_of, canonical, caseless_address, product_key

URL = "https://shop.example/mug?id=7&size=s"
KEYS = [canonical, address_of, caseless_address, product_key]


@pytest.mark.parametrize(
    ("other", "first_to_ignore"),
    [
        ("https://shop.example/mug?size=s&utm_source=mail&id=7", canonical),
        ("http://www.shop.example/mug/?id=7&size=s", address_of),
        ("https://shop.example/Mug?id=7&size=s", caseless_address),
        ("https://shop.example/mug?id=7&size=xl", product_key),
    ],
)
def test_each_key_ignores_more_than_the_one_before(other, first_to_ignore):
    assert [key for key in KEYS if key(other) == key(URL)] == KEYS[KEYS.index(first_to_ignore) :]


def test_no_key_ignores_a_products_id():
    assert all(key(URL) != key(URL.replace("id=7", "id=8")) for key in KEYS)
