"""A client written from docs/wire.md alone, on someone else's Noise: outside_client.py PORT FEATURES.

It joins as a guest, downloads the content, holds a button and prints what it saw as JSON. It runs no
game, and so leaves before a checksum is owed. It is only for loopback, and resends nothing.
"""

import hashlib
import io
import json
import socket
import struct
import subprocess
import sys
import time

from dissononce.cipher.aesgcm import AESGCMCipher
from dissononce.cipher.chachapoly import ChaChaPolyCipher
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.XX import XXHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState

FRAMES, CONTROL, BULK = range(3)
JOIN, QUEUED, WELCOME, NEED, CONTENT, SNAPSHOT, GOODBYE = 3, 4, 5, 6, 7, 9, 13
OFFER, WANT, BLOCK = 15, 16, 17
WORD = 0x10


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def blob(data):
    return varint(len(data)) + data


LATER_MEMBER = varint(900) + blob(b"from a later release")


class Reader(io.BytesIO):
    def unpack(self, layout):
        return struct.unpack(layout, self.read(struct.calcsize(layout)))

    def u8(self):
        return self.read(1)[0]

    def varint(self):
        byte = self.u8()
        return byte if byte < 128 else byte & 127 | self.varint() << 7

    def blob(self):
        return self.read(self.varint())

    def has_more(self):
        return self.tell() < len(self.getvalue())

    def members(self):
        found = {}
        while self.has_more():
            tag = self.varint()
            found[tag] = self.blob()
        return found


class Link:
    def __init__(self, port, features):
        self.socket = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
        self.socket.settimeout(60)
        self.socket.connect(("::1", port))
        self.counters = {b"F": 0, b"L": 0}
        self.sent, self.received = [0, 0, 0], [0, 0, 0]
        self.fragments, self.waiting, self.ready = {}, {}, []
        self.shake_hands(features)

    def shake_hands(self, features):
        cipher = ChaChaPolyCipher()
        symmetric = SymmetricState(CipherState(cipher), SHA256Hash())
        noise = HandshakeState(symmetric, X25519DH())
        noise.initialize(XXHandshakePattern(), True, b"lockstep", s=X25519DH().generate_keypair())
        hello, terms, proof = bytearray(), bytearray(), bytearray()
        noise.write_message(varint(2) + varint(5) + varint(features) + LATER_MEMBER, hello)
        self.socket.send(b"H" + bytes(8) + hello)
        cookie = self.socket.recv(1200)
        assert cookie[:9] == b"C" + hello[:8]
        self.socket.send(b"H" + cookie[9:] + hello)
        answer = self.socket.recv(1200)
        assert answer[:1] == b"A"
        noise.read_message(answer[1:], terms)
        terms = Reader(terms)
        self.protocol, self.features = terms.varint(), terms.varint()
        self.session = terms.read(8)[:6]
        self.server_key = noise.rs.data.hex()
        self.sending, self.receiving = noise.write_message(LATER_MEMBER, proof)
        if self.features & 8:
            aes = AESGCMCipher()
            cipher.encrypt, cipher.decrypt = aes.encrypt, aes.decrypt
        self.socket.send(b"P" + self.session + proof)

    def seal(self, kind, plain):
        counter = self.counters[kind]
        self.counters[kind] += 1
        self.sending.set_nonce(2 * counter + (kind == b"L"))
        sealed = self.sending.encrypt_with_ad(b"", plain)
        self.socket.send(kind + self.session + struct.pack("<I", counter) + sealed)

    def send(self, channel, message):
        if channel == FRAMES:
            self.seal(b"F", message)
            return
        self.sent[channel] += 1
        command = struct.pack(">HHBBHH", 0x8000, 0, 0x86, channel, self.sent[channel], len(message))
        self.seal(b"L", b"\1" + command + message)

    def take_enet(self, datagram):
        stamp = datagram.read(2) if datagram.unpack(">H")[0] & 0x8000 else None
        while datagram.has_more():
            command, channel, sequence = datagram.unpack(">BBH")
            number = command & 15
            size = datagram.unpack(">H")[0] if number == 6 else {1: 4, 5: 0, 10: 8, 11: 12}[number]
            body = datagram.read(size)
            if command & 0x80:
                ack = struct.pack(">HBBHH", 0, 1, channel, sequence, sequence) + stamp
                self.seal(b"L", b"\1" + ack)
            if number == 6:
                self.waiting[channel, sequence] = body
                while (channel, self.received[channel] + 1) in self.waiting:
                    self.received[channel] += 1
                    self.ready.append((channel, self.waiting.pop((channel, self.received[channel]))))

    def take_packet(self, packet):
        kind, (counter,) = packet[:1], struct.unpack("<I", packet[7:11])
        assert packet[1:7] == self.session
        self.receiving.set_nonce(2 * counter + (kind == b"L"))
        plain = self.receiving.decrypt_with_ad(b"", packet[11:])
        if kind == b"F":
            self.ready.append((FRAMES, plain))
        elif plain[0] == 1:
            self.take_enet(Reader(plain[1:]))
        elif plain[0] == 2:
            parts = self.fragments.setdefault(counter - plain[1], [None] * plain[2])
            parts[plain[1]] = plain[3:]
            if all(parts):
                self.take_packet(b"".join(parts))
        elif plain[0] == 3:
            self.seal(b"L", b"\4" + plain[1:9])

    def receive(self):
        while not self.ready:
            self.take_packet(self.socket.recv(1200))
        return self.ready.pop(0)


class Client:
    def __init__(self, link):
        self.link = link
        self.seen = {"protocol": link.protocol, "features": link.features, "key": link.server_key}
        self.seen.update(blocks=0, held=0)
        self.pieces, self.size = b"", 0
        self.packed, self.packed_size = b"", 0
        self.generation = self.frame = self.word = 0
        self.content_hash = b""

    def take_welcome(self, message):
        self.seen["room"] = message.blob().decode()
        _epoch, _seat, _every = message.varint(), message.varint(), message.varint()
        self.seen["game"] = message.blob().decode()
        _rules, _input_bytes, _seats, self.seen["hz"] = [message.varint() for _ in range(4)]
        _seed, _world = message.read(8), message.blob()
        self.content_hash, _progress_hash = message.read(32), message.read(32)
        (self.seen["grace_ms"],) = struct.unpack("<I", message.members()[1])
        self.link.send(CONTROL, bytes([NEED, 1]) + LATER_MEMBER)

    def take_message(self, message):
        kind = message.u8()
        if kind == WELCOME:
            self.take_welcome(message)
        elif kind == OFFER:
            self.packed = message.blob()
            size, bits, hashes = message.varint(), message.u8(), message.blob()
            self.packed_size = len(self.packed) + size
            if hashes:
                pages = -(-size >> bits)
                self.link.send(CONTROL, bytes([WANT]) + blob(b"\xff" * -(-pages // 8)))
        elif kind == BLOCK:
            self.seen["blocks"] += 1
            self.packed += subprocess.check_output(["zstd", "-d"], input=message.read())
            if len(self.packed) == self.packed_size:
                self.take_message(Reader(self.packed))
        elif kind == CONTENT:
            assert hashlib.blake2b(message.read(), digest_size=32).digest() == self.content_hash
            self.link.send(CONTROL, bytes([NEED, 0]))
        elif kind == SNAPSHOT:
            self.generation, _repairs, self.frame = message.u8(), message.u8(), message.varint()
        else:
            assert kind == QUEUED, message.getvalue()

    def take_piece(self, piece):
        self.size = self.size or piece.varint()
        self.pieces += piece.read()
        if len(self.pieces) == self.size:
            whole, self.pieces, self.size = self.pieces, b"", 0
            self.take_message(Reader(whole))

    def take_frame(self, frames):
        """The room has one seat, so there is at most one change, and no gap."""
        start, change = frames.varint(), 0
        if start >> 1:
            tag = frames.u8()
            change = sum(frames.u8() << 8 * byte for byte in range(4) if tag >> byte & 1)
        for _ in range(frames.varint() if start & 1 else 0):
            kind, _seat, data = frames.u8(), frames.u8(), frames.blob()
            if kind == 1:
                self.seen["joined"] = data.decode()
        return change

    def take_downlink(self, downlink):
        flags, head, _due, _ahead = downlink.u8(), downlink.varint(), downlink.read(2), downlink.u8()
        if flags & 4:
            downlink.read(3)
        if flags & 8:
            _agreed, _filled = downlink.varint(), downlink.varint()
        number = head + 1 - downlink.varint()
        while downlink.has_more():
            change = self.take_frame(downlink)
            if number == self.frame + 1:
                self.frame, self.word = number, self.word ^ change
                self.seen["held"] += self.word == WORD
            number += 1
        stamp = struct.pack("<H", int(time.monotonic() * 1000) & 0xFFFF)
        inputs = bytes([0x80 | 3]) + varint(head + 1) + varint(WORD) + varint(0) + varint(0)
        uplink = bytes([self.generation]) + stamp + varint(self.frame) + inputs + b"\0"
        self.link.send(FRAMES, uplink + LATER_MEMBER)

    def play(self, game):
        join = blob(game) + varint(1) + varint(1000) + blob(b"outsider") + blob(b"") + b"\0" + blob(b"")
        self.link.send(CONTROL, bytes([JOIN]) + join + LATER_MEMBER)
        take = {FRAMES: self.take_downlink, CONTROL: self.take_message, BULK: self.take_piece}
        while self.frame < 20:
            channel, message = self.link.receive()
            take[channel](Reader(message))
        self.link.send(CONTROL, bytes([GOODBYE]))
        return self.seen


if __name__ == "__main__":
    print(json.dumps(Client(Link(int(sys.argv[1]), int(sys.argv[2]))).play(b"builtin")))
