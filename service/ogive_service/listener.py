"""The socket on which the API listens."""

import ipaddress
import logging
import os
import socket

from ogive_worker.settings import StartupError

logger = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host, port, family)[0][4]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise StartupError(f"Cannot listen on {host!r}: no such host. Check --host.") from None
    except OSError as error:
        raise StartupError(
            f"Cannot listen on {host} port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another --port or --host."
        ) from None
    if not ipaddress.ip_address(address[0]).is_loopback:
        logger.warning("Anyone who can reach %s can submit, read and delete jobs.", host)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
