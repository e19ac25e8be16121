"""A real Dovecot on loopback, and a relay that can stall a connection to it."""

import contextlib
import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
from email.message import EmailMessage
from pathlib import Path

from office import wait_for

USER, PASSWORD = "bills@example.org", "correct-horse"
SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"

CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.key
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:{root}/mail
first_valid_uid = 1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


def email(subject, bill=None, sender="billing@acme.example", text="Hello", **headers):
    message = EmailMessage()
    for name, value in {**headers, "From": sender, "To": USER, "Subject": subject}.items():
        message[name.replace("_", "-")] = value
    message.set_content(text)
    if bill:
        message.add_attachment(bill, "application", "pdf", filename=f"{subject}.pdf")
    return message.as_bytes()


class Dovecot:
    def __enter__(self):
        program = shutil.which("dovecot", path=SEARCH_PATH)
        assert program, "Dovecot is missing. Run `make dovecot`."
        # Its sockets need a short path, which its own user can reach.
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.root.chmod(0o755)
        owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        (self.root / "mail").mkdir()
        os.chown(self.root / "mail", owner.pw_uid, owner.pw_gid)
        self.authority = self.certify()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.config = self.root / "dovecot.conf"
        self.config.write_text(
            CONFIG.format(
                root=self.root,
                port=self.port,
                user=owner.pw_name,
                group=grp.getgrgid(owner.pw_gid).gr_name,
                password=PASSWORD,
            )
        )
        self.process = subprocess.Popen([program, "-F", "-c", self.config])
        wait_for("Dovecot", self.is_up)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def certify(self):
        def make(name, *options):
            key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
            files = ("-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}")
            command = ["openssl", "req", "-x509", *key, *files, *options]
            subprocess.run(command, cwd=self.root, check=True, capture_output=True)

        make("authority")
        make("stranger")
        make(
            *("server", "-CA", "authority.pem", "-CAkey", "authority.key"),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"),
        )
        return self.root / "authority.pem"

    def is_up(self):
        assert self.process.poll() is None, "Dovecot has stopped. Its message is above."
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def address(self, port=None, folder="INBOX"):
        return f"imaps://{USER}@127.0.0.1:{port or self.port}/{folder}"

    def client(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.authority)
        client = imaplib.IMAP4_SSL("127.0.0.1", self.port, ssl_context=context)
        client.login(USER, PASSWORD)
        return client

    def deliver(self, *messages, folder="INBOX", arrived=None):
        with self.client() as client:
            client.create(folder)
            for message in messages:
                assert client.append(folder, None, arrived, message)[0] == "OK"

    def count(self, criterion):
        with self.client() as client:
            client.select(readonly=True)
            return len(client.search(None, criterion)[1][0].split())

    def renumber(self):
        """Dovecot gives the messages new UIDs, under a new UIDVALIDITY."""

        def validity():
            with self.client() as client:
                return client.status("INBOX", "(UIDVALIDITY)")[1]

        before = validity()
        for path in (self.root / "mail").glob("dovecot*"):
            if not path.name.startswith("dovecot-uidvalidity"):
                path.unlink()
        assert validity() != before


class Relay:
    """Passes one connection on, and stalls once the server has sent so many bytes."""

    def __init__(self, port, bytes_max):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.has_stalled = threading.Event()
        threading.Thread(target=self.run, args=(port, bytes_max), daemon=True).start()

    def run(self, port, bytes_left):
        with (
            self.listener,
            self.listener.accept()[0] as client,
            socket.create_connection(("127.0.0.1", port)) as server,
        ):
            upward = threading.Thread(target=self.copy, args=(client, server), daemon=True)
            upward.start()
            while bytes_left > 0 and (data := server.recv(min(bytes_left, 4096))):
                client.sendall(data)
                bytes_left -= len(data)
            self.has_stalled.set()
            upward.join()

    @staticmethod
    def copy(source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(4096):
                target.sendall(data)
