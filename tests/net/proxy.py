"""Real HTTP and SOCKS5 proxies on loopback. Whatever they are asked for, they lead to one local port."""

import base64
import ipaddress

import trio

LOGIN = ("ann", "p@ss:word")
LOGIN_IN_URL = "ann:p%40ss%3Aword@"


class Proxy:
    def __init__(self, upstream_port, wants_login):
        self.upstream_port = upstream_port
        self.wants_login = wants_login
        self.asked = []
        self.refuses = False

    async def http(self, stream):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            head += await _read(stream, 1)
        method, target, _ = head.decode().split(" ", 2)
        self.asked.append(f"{method} {target}")
        login = b"Proxy-Authorization: Basic " + base64.b64encode(":".join(LOGIN).encode()) + b"\r\n"
        if self.wants_login and login not in head:
            await stream.send_all(b"HTTP/1.1 407 Login\r\nContent-Length: 0\r\n\r\n")
        elif self.refuses:
            await stream.send_all(b"HTTP/1.1 403 No\r\nContent-Length: 2\r\n\r\nno")
        elif method == "CONNECT":
            await stream.send_all(b"HTTP/1.1 200 Connection established\r\n\r\n")
            await self._relay(stream, b"")
        else:
            path = "/" + target.split("/", 3)[3]
            await self._relay(stream, head.replace(target.encode(), path.encode(), 1).replace(login, b""))

    async def socks(self, stream):
        await _read(stream, 1)
        methods = await _counted(stream)
        if not self.wants_login:
            await stream.send_all(b"\5\0")
        elif 2 not in methods:
            return await stream.send_all(b"\5\xff")
        else:
            await stream.send_all(b"\5\2")
            await _read(stream, 1)
            if ((await _counted(stream)).decode(), (await _counted(stream)).decode()) != LOGIN:
                return await stream.send_all(b"\1\1")
            await stream.send_all(b"\1\0")
        kind = (await _read(stream, 4))[3]
        if kind == 3:
            host = (await _counted(stream)).decode()
        else:
            host = ipaddress.ip_address(await _read(stream, 4 if kind == 1 else 16))
        self.asked.append(f"SOCKS {host}:{int.from_bytes(await _read(stream, 2))}")
        for byte in b"\5" + (b"\2" if self.refuses else b"\0") + b"\0\3\4here\0\1":
            await stream.send_all(bytes([byte]))
        return await self._relay(stream, b"")

    async def _relay(self, stream, first):
        async def copy(source, sink):
            async for data in source:
                await sink.send_all(data)
            nursery.cancel_scope.cancel()

        async with await trio.open_tcp_stream("127.0.0.1", self.upstream_port) as upstream:
            await upstream.send_all(first)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(copy, stream, upstream)
                nursery.start_soon(copy, upstream, stream)


async def start_proxy(nursery, scheme, origin, *, wants_login=False, tls=None):
    proxy = Proxy(origin.port, wants_login)

    async def serve(stream):
        try:
            stream = trio.SSLStream(stream, tls, server_side=True, https_compatible=True) if tls else stream
            await (proxy.socks if scheme.startswith("socks") else proxy.http)(stream)
        except* (trio.BrokenResourceError, EOFError):
            pass

    listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
    await nursery.start(trio.serve_listeners, serve, listeners)
    proxy.address = f"127.0.0.1:{listeners[0].socket.getsockname()[1]}"
    return proxy


async def _counted(stream):
    return await _read(stream, (await _read(stream, 1))[0])


async def _read(stream, size):
    data = b""
    while len(data) < size:
        if not (piece := await stream.receive_some(size - len(data))):
            raise EOFError
        data += piece
    return data
