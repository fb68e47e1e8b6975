"""The status page and the report, in a real browser."""

import base64
import http.client
import json
import os
import re
import shutil
import signal
import ssl
import subprocess
from pathlib import Path

import pytest
from harness import fanjoin, finishes, recipe, wait_until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    for flag in ["headless", *quiet.split(), *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver"))) as driver:
        yield driver


def text(browser, selector="main"):
    return browser.execute_script("return document.querySelector(arguments[0]).innerText", selector)


def expect_to_fit(browser, name):
    """Wide and narrow. With SCREENSHOTS set to a folder, it also leaves pictures there."""
    for width in (1100, 390):
        size = {"width": width, "height": 1500, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.execute_async_script("setTimeout(arguments[0], 200)")
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            browser.save_screenshot(str(Path(folder, f"{name}-{width}.png")))


def page_of(process):
    return re.search(r"status page is at (\S+)", process.log())[1]


def get(url, path, headers=(), context=None):
    address = url.split("/")[2]
    client = http.client.HTTPSConnection(address, context=context) if context else http.client.HTTPConnection(address)
    client.request("GET", path, headers=dict(headers))
    reply = client.getresponse()
    return reply.status, reply.read()


def test_the_page_shows_progress_and_a_killed_workers_retry(browser, workload, processes):
    job = recipe("cms-by-plan", workload("small", "--plans", 20_000))
    coordinator = processes.coordinator(*job, "--discard", "--lease", "2s", "--http", "127.0.0.1:0")
    browser.get(page_of(coordinator))

    def done():
        return int(re.match(r"[\d,]*", text(browser, "#progress").strip())[0].replace(",", "") or 0)

    def bars(kind):
        return browser.execute_script("return timeline.data.datasets.find(d => d.label == arguments[0]).data", kind)

    victim = processes.worker(coordinator.address)
    before = wait_until(done)
    victim.kill()
    wait_until(lambda: "the worker died or fell silent" in text(browser, "#failures"))
    assert "--only " in text(browser, "#failures")
    assert {bar["y"] for bar in bars("failed")} == {re.search(r"worker (\S+) joined", coordinator.log())[1]}
    other = processes.worker(coordinator.address)
    wait_until(lambda: bars("retry") and done() > before + 1000)
    other.send_signal(signal.SIGSTOP)
    assert f"-{other.pid}-" in bars("retry")[0]["y"] and f"-{other.pid}-" in text(browser, "#workers")
    expect_to_fit(browser, "status")


def test_a_hostile_bucket_name_stays_text(browser, filing, processes, tmp_path):
    filing.add("plans", 0, network_id=HOSTILE)
    filing.add("providers", 0, network_id=HOSTILE)
    coordinator = processes.coordinator(*filing.job(), "--out", tmp_path / "out", "--http", "127.0.0.1:0")
    browser.get(page_of(coordinator))
    wait_until(lambda: HOSTILE in text(browser))
    assert finishes(processes.worker(coordinator.address)) and finishes(coordinator)
    (tmp_path / "report.html").write_text(fanjoin("report", tmp_path / "out").stdout)
    browser.get((tmp_path / "report.html").as_uri())
    assert HOSTILE in text(browser) and "Nothing stands out" in text(browser)


def test_a_report_shows_a_half_empty_export_at_the_top(browser, workload, tmp_path):
    half = shutil.copytree(workload("small"), tmp_path / "half")
    lines = (half / "providers.csv").read_bytes().splitlines(keepends=True)
    (half / "providers.csv").write_bytes(b"".join(lines[: len(lines) // 2]))
    fanjoin("run", *recipe("cms-by-network", workload("small")), "--out", tmp_path / "earlier")
    fanjoin("run", *recipe("cms-by-network", half), "--out", tmp_path / "now")
    report = ["report", tmp_path / "now", "--against", tmp_path / "earlier"]
    (tmp_path / "report.html").write_text(fanjoin(*report).stdout)
    browser.get((tmp_path / "report.html").as_uri())
    assert "providers, rows read: down 50%" in text(browser, "section")
    expect_to_fit(browser, "report")
    facts = json.loads(fanjoin(*report, "--json").stdout)
    assert facts["warnings"][0] in text(browser, "section") and facts["seconds"] > 0
    assert sum(size["files"] for size in facts["sizes"]) == facts["files"] == 21


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not on the PATH")
def test_the_metrics_pass_promtool(filing, processes):
    url = page_of(processes.coordinator(*filing.job(), "--discard", "--http", "127.0.0.1:0"))
    metrics = get(url, "/metrics")[1]
    assert b"\nfanjoin_files 5\n" in metrics
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
    assert get(url, "/status.json", {"Host": "rebound.example.com"})[0] == 403


def test_beyond_loopback_the_page_needs_tls_and_the_token(filing, processes, tmp_path):
    page = ["--discard", "--http", "0.0.0.0:0"]
    assert "fanjoin credentials" in fanjoin("run", *filing.job(), *page, status=2).stderr
    fanjoin("credentials", tmp_path / "keys")
    coordinator = processes.coordinator(*filing.job(), *page, "--credentials", tmp_path / "keys")
    url, token = page_of(coordinator).replace("0.0.0.0", "127.0.0.1"), (tmp_path / "keys/token").read_text().strip()
    tls = ssl.create_default_context(cafile=tmp_path / "keys/tls.crt")
    tls.check_hostname = False
    login = base64.b64encode(f"anyone:{token}".encode()).decode()
    assert get(url, "/healthz", context=tls) == (200, b"ok\n")
    for path in ("/", "/status.json", "/metrics"):
        for header, status in {"": 401, "Bearer wrong": 401, f"Bearer {token}": 200, f"Basic {login}": 200}.items():
            assert get(url, path, {"Authorization": header}, tls)[0] == status
