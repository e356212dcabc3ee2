from rest_framework.test import APIClient

PASSWORD = "plum-river-42"
_HANDLER = APIClient().handler


class Browser(APIClient):
    """It keeps its cookies, and has an address."""

    def __init__(self, address="192.0.2.1"):
        super().__init__(REMOTE_ADDR=address)
        # A new handler would list the static files again.
        self.handler = _HANDLER

    def send(self, route, **body):
        return self.post(f"/api/{route}", body, format="json")

    def sign_in(self, name="wang", password=PASSWORD, **more):
        return self.send("session", username=name, password=password, **more)

    def guess(self, times, name="wang"):
        return [self.sign_in(name, "wrong").status_code for _ in range(times)]

    @property
    def is_signed_in(self):
        return self.get("/api/session").json()["user"] is not None
