"""Generated requests get no 500 and no answer outside the schema."""

import os
import subprocess
import sys

from tests.support.api import CRAWL, token_of

EXAMPLES = os.environ.get("CRAWLBEAT_TEST_EXAMPLES", "5")
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def test_the_live_api(store, url, client_of, tmp_path):
    # No engine runs here, so no URL that is generated is ever fetched.
    admin = client_of("admin")
    admin.ok("POST", "/workflows", CRAWL)
    admin.ok("POST", "/sellers", {"name": "Acme", "url": "shop.example"})
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json"),
        *("--header", f"Authorization: Bearer {token_of(store, 'admin')}"),
        *("--checks", CHECKS, "--phases", "examples,fuzzing", "--max-examples", EXAMPLES),
        *("--seed", "1", "--generation-database", "none", "--suppress-health-check", "all"),
        # Either could end the token that the rest are sent with.
        # And test_channel would send to a URL that was generated.
        *("--exclude-operation-id-regex", "test_channel|revoke_token|disable_user"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
