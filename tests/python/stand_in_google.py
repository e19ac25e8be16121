"""The stand-in Google, as a person and an operator see it."""

from http.client import HTTPConnection
from urllib.parse import urlsplit


class Google:
    def __init__(self, standins, folder):
        self.standins = standins
        self.ids = self.do("info")
        credentials = folder / "user.json"
        credentials.write_text(self.ids["credentials"])
        self.env = {
            "DOCKET_GOOGLE_API_URL": standins.url,
            "DOCKET_GOOGLE_CREDENTIALS": str(credentials),
            "DOCKET_DRIVE_FOLDER": self.ids["folder"],
            "DOCKET_SHEET": self.ids["sheet"],
        }

    def do(self, command, **arguments):
        """Any command of the stand-in's control API, such as `rows`, `sort` or `trash`."""
        return self.standins.control(f"google/{command}", arguments)

    def consent(self, page):
        """Agrees on the consent page. Returns the address that the browser is sent on to."""
        page = urlsplit(page)
        connection = HTTPConnection(page.netloc)
        connection.request("GET", f"{page.path}?{page.query}")
        with connection.getresponse() as answer:
            address = answer.headers["location"]
        connection.close()
        return address
