"""A real Slurm of two nodes on loopback, run by whoever runs the tests."""

import contextlib
import getpass
import os
import socket
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

from harness import BUILD

# `tools/test` unpacks Debian's packages here.
SLURM = BUILD / "slurm"
LIBRARIES = SLURM / "usr/lib" / sysconfig.get_config_var("MULTIARCH")

CONFIGURATION = """
ClusterName=test
PluginDir={libraries}/slurm-wlm
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MpiDefault=none
MailProg=/bin/true
KillWait=2
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=1 RealMemory=4000
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=1 RealMemory=4000
PartitionName=main Nodes=n1,n2 Default=YES State=UP
"""


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.1)


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        outside = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM", "SBATCH"))}
        self.environment = outside | {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": f"{SLURM}/usr/bin:{SLURM}/usr/sbin:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": f"{LIBRARIES}/slurm-wlm:{LIBRARIES}:{SLURM}/lib/{LIBRARIES.name}",
        }

    def ask(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=True).stdout.split()

    def queue(self):
        return self.ask("squeue", "--noheader", "--array", "--format=%i")

    def drain(self):
        self.ask("scancel", f"--user={getpass.getuser()}")
        wait_until(lambda: not self.queue())

    @contextlib.contextmanager
    def daemon(self, program, *arguments):
        with subprocess.Popen([program, *arguments], env=self.environment, cwd=self.folder) as process:
            try:
                yield
            finally:
                process.terminate()


@contextlib.contextmanager
def running_cluster():
    """Cancels its jobs and stops its daemons on the way out."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        cluster = Cluster(folder)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(
            folder=folder, libraries=LIBRARIES, host=socket.gethostname().split(".")[0], user=getpass.getuser(),
            ports=free_ports(3)))
        # No control group is used. Left to choose, slurmd wants a mounted hierarchy and, for version 2, systemd.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "munge.key").touch(mode=0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        stack.enter_context(cluster.daemon("munged", "-F", "-f", f"--socket={folder}/munge.socket", *files))
        wait_until((folder / "munge.socket").exists)
        stack.enter_context(cluster.daemon("slurmctld", "-D"))
        for node in ("n1", "n2"):
            stack.enter_context(cluster.daemon("slurmd", "-D", "-N", node, "-d", SLURM / "usr/sbin/slurmstepd"))
        wait_until(lambda: cluster.ask("sinfo", "--noheader", "--Node", "--format=%T") == ["idle", "idle"])
        stack.callback(cluster.drain)
        yield cluster
