"""Check that an installed dshviz has its templates, static files and translations: try_installed.py PROGRAM."""

import re
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

command = [sys.argv[1], "demo", "--no-browser", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
    try:
        site = re.search(r"http://[^/]+", server.stdout.readline())[0]

        def get(path):
            request = Request(site + path, headers={"Accept-Language": "zh-CN"})
            return build_opener(ProxyHandler({})).open(request).read().decode()

        assert "时间线" in get("/s/demo-inventory/"), "the translation is missing"
        for page in ("/", "/s/demo-inventory/story/", "/admin/", "/api/docs"):
            assets = re.findall(r'"(/static/[^"]+)"', get(page))
            assert assets and all(map(get, assets)), page
        assert "修复库存超卖" in get("/api/sessions/demo-inventory/export")
    finally:
        server.terminate()
print(f"{sys.argv[1]} works")
