"""`gofish serve --lan`, a host and a phone. A test runs this in a network of its own making."""

import io
import subprocess
import sys
from contextlib import ExitStack

import zxingcpp
from PIL import Image

from tests.web.browsing import Visitors, chromium, hand, press, sit


def main(address, folder):
    command = [sys.executable, "-m", "gofish_env", "serve", "--lan", "--data", folder]
    with ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.kill)
        visitors = Visitors(stack.enter_context(chromium()), url := f"http://{address}:8000")
        assert server.stdout.readline() == f"Go Fish is at {url}\n"
        sit(host := visitors.new(url="http://localhost:8000"), "Ann")
        host.locator(".invitation a").click()  # It must not take the host to another address.
        host.get_by_text("The link is copied").wait_for()
        picture = host.get_by_alt_text("QR code")
        picture.evaluate("image => image.decode()")
        link = zxingcpp.read_barcode(Image.open(io.BytesIO(picture.screenshot()))).text
        assert link == f"{url}/t/{host.locator('p.code').inner_text()}"
        sit(phone := visitors.new(link.removeprefix(url)), "Raj")
        press(host, "Deal")
        phone.locator(".board").wait_for()
        assert hand(phone) and not visitors.faults


if __name__ == "__main__":
    main(*sys.argv[1:])
