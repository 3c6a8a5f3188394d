"""What is particular to one shop platform, such as Shopify or WooCommerce.

`shopify` and `woocommerce` read the public product JSON. The `_page` modules read what a platform
puts in a product's page. None does any I/O.
"""
