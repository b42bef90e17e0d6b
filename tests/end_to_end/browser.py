"""Starts the system's Chromium without a window. It is given both paths, so that Selenium downloads nothing."""

import os
import shutil

from selenium.webdriver import Chrome, ChromeOptions, ChromeService

CHROMIUM = shutil.which("chromium")
DRIVER = shutil.which("chromedriver")


def start_browser() -> Chrome:
    options = ChromeOptions()
    options.binary_location = CHROMIUM or "chromium"
    for flag in ["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking"]:
        options.add_argument(flag)
    # No name resolves, so that neither a page nor the browser reaches anything.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root otherwise.
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    browser = Chrome(options, ChromeService(DRIVER or "chromedriver"))
    set_screen(browser)
    return browser


def set_screen(browser: Chrome, width: int = 1400, height: int = 800, scheme: str = "light") -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


def wait_for_paint(browser: Chrome) -> None:
    browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
