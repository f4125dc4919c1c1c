"""Machines and routers as network namespaces, all within one of the test's own, which reaches nothing else."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
SERVER = "198.51.100.1"
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
_ISOLATED = ["unshare", "--map-root-user", "--net", "--mount"]


def can_be_made():
    if not all(shutil.which(program, path=PATH) for program in ("unshare", "nsenter", "ip", "nft")):
        return False
    return subprocess.run([*_ISOLATED, "mount", "-t", "tmpfs", "none", "/run"], capture_output=True).returncode == 0


def install_coturn(folder):
    """Debian's package, unpacked into the folder, so that no service is started. Returns the words that run it."""
    if program := shutil.which("turnserver"):
        return [program]
    (folder / "partial").mkdir()
    settings = ["-o", f"Dir::Cache::archives={folder}", "-o", "Debug::NoLocking=1", "-o", "Dir::Cache::pkgcache="]
    words = ["apt-get", "install", "-qq", "-y", "--download-only", "--no-install-recommends", *settings, "coturn"]
    subprocess.run(words, check=True, capture_output=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, folder], check=True)
    libraries = {str(library.parent) for library in folder.rglob("*.so.*")}
    return ["env", f"LD_LIBRARY_PATH={':'.join(libraries)}", str(folder / "usr/bin/turnserver")]


class Networks:
    def __init__(self):
        script = "mount -t tmpfs none /run && echo ready && exec cat"
        self._holder = subprocess.Popen([*_ISOLATED, "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline() == b"ready\n"
        self._started = [self._holder]
        self._inside = ["nsenter", f"--target={self._holder.pid}", "--user", "--net", "--mount"]
        self._inside += ["--preserve-credentials", f"--wd={ROOT}", "env", f"PATH={PATH}"]

    def close(self):
        for process in self._started:
            process.kill()
            process.communicate()

    def set_up(self, script):
        subprocess.run([*self._inside, "sh", "-ec", script], check=True)

    def start(self, machine, *words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._started.append(subprocess.Popen([*self._inside, "ip", "netns", "exec", machine, *words], **pipes))
        return self._started[-1]

    def plug(self, machine, switch, *addresses):
        """Give the machine an adapter, named after the switch. Either is made if it is new."""
        self.set_up(f"""
            [ -e /run/netns/{machine} ] || (ip netns add {machine} && ip -n {machine} link set lo up)
            ip link show {switch} >/run/shown 2>&1 || (ip link add {switch} type bridge && ip link set {switch} up)
            ip netns exec {machine} sh -c 'echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad'
            ip link add name {machine}-{switch} type veth peer name {switch} netns {machine}
            ip link set {machine}-{switch} master {switch} up
            ip -n {machine} link set {switch} up
            for address in {" ".join(addresses)}; do ip -n {machine} address add $address dev {switch}; done
        """)

    def home(self, number, *, symmetric=False, loss=0):
        """A machine `pcN`, behind a router that translates addresses and loses so many in a hundred of its packets.

        A `symmetric` router takes a new port for each place that is called, which STUN cannot get through.
        """
        router, ports = f"router{number}", "fully-random" if symmetric else ""
        self.plug(router, "wan", f"198.51.100.{10 + number}/24")
        self.plug(router, f"lan{number}", f"192.168.{number}.1/24")
        self.plug(f"pc{number}", f"lan{number}", f"192.168.{number}.2/24")
        self.set_up(f"""
            ip -n pc{number} route add default via 192.168.{number}.1
            ip netns exec {router} sh -c 'echo 1 > /proc/sys/net/ipv4/ip_forward'
            ip netns exec {router} nft 'table ip home {{
                chain out {{ type nat hook postrouting priority 100; oifname "wan" masquerade {ports}; }};
                chain own {{ type filter hook input priority 0; iifname "wan" drop; }};
                chain on {{ type filter hook forward priority 0; iifname "wan" numgen random mod 100 < {loss} drop; }};
            }}'
        """)

    def turn_server(self, coturn, folder):
        self.plug("server", "wan", f"{SERVER}/24")
        self.set_up("ip -n server route add default via 198.51.100.254")  # coturn closes a relay that has no route
        flags = f"-n --no-cli --no-tls --no-dtls --no-tcp --listening-ip={SERVER} --relay-ip={SERVER} --realm=test"
        flags += f" --lt-cred-mech --user=ann:open --no-stdout-log --log-file={folder}/turn.log --simple-log"
        self.start("server", *coturn, *flags.split(), f"--pidfile={folder}/turn.pid", f"--userdb={folder}/turn.db")
