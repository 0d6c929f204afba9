"""Headless Chromium, on the dashboard."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from .system import wait_for

QUIET = [
    "headless",
    "disable-gpu",
    "disable-quic",
    "no-first-run",
    "disable-background-networking",
    "disable-component-update",
    "disable-sync",
    "disable-dev-shm-usage",
    "hide-scrollbars",
    "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser:
    def __init__(self, world, url):
        self.url, self.downloads = url, world.path / world.unique("downloads")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in (
            QUIET
            + ["no-sandbox"] * (os.geteuid() == 0)
            + [f"user-data-dir={world.path / world.unique('profile')}"]
        ):
            options.add_argument("--" + flag)
        options.add_experimental_option(
            "prefs", {"download.default_directory": str(self.downloads)}
        )
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        world.callback(self.driver.quit)
        self.resize(1280, 900)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def js(self, expression):
        return self.driver.execute_script("return " + expression)

    def text(self, selector="main"):
        return self.js(
            f"[...document.querySelectorAll('{selector}')].map((one) => one.innerText).join('\\n')"
        )

    def await_text(self, words, selector="main"):
        wait_for(lambda: words in self.text(selector), f"'{words}' on the page")
        return self

    def open(self, path, words):
        self.driver.get("about:blank")
        self.driver.get(f"{self.url}/#/{path}")
        return self.await_text(words)

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)
        return self

    def sign_in(self, key, path=""):
        return self.open(path, "API key").press(key, Keys.ENTER)

    def click(self, words):
        self.driver.find_element(By.XPATH, f"//*[self::a or self::button][. = '{words}']").click()
        return self

    def download(self, words, name):
        self.click(words)
        return wait_for(
            lambda: (self.downloads / name).exists() and (self.downloads / name).read_text()
        )
