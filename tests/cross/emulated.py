"""An emulated AArch64 machine with Debian's kernel, which also runs ARMv7 programs."""
import io
import os
import shlex
import shutil
import socket
import subprocess
import tarfile
from pathlib import Path

from harness import BUILD, PATIENCE, Result


def add_file(archive, name, data):
    member = tarfile.TarInfo(name)
    member.size = len(data)
    archive.addfile(member, io.BytesIO(data))


class EmulatedMachine:
    """Boots at its first command, and again after one that broke it."""

    def __init__(self, folder):
        self.folder = folder
        self.process = None

    def boot(self):
        """With fixed addresses, qemu translates a program once and not at each start."""
        kernel, = (BUILD / "arm/system/boot").glob("vmlinuz-*")
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = subprocess.Popen([
                "qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a76", "-smp", "2", "-m", "3G",
                "-nodefaults", "-display", "none", "-no-reboot",
                "-serial", f"file:{self.folder / 'console'}",
                "-kernel", kernel, "-initrd", BUILD / "arm/initrd",
                "-append", "console=ttyAMA0 quiet panic=-1 mitigations=off norandmaps",
                "-chardev", f"socket,id=jobs,fd={theirs.fileno()}",
                "-device", "virtio-serial-device",
                "-device", "virtserialport,chardev=jobs,name=jobs",
            ], stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
            ours.settimeout(PATIENCE)
            self.port = ours.makefile("rwb")
        self.port.readline()

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def exchange(self, request, folder):
        if not self.process:
            self.boot()
        try:
            self.port.write(f"{len(request)} {folder}\n".encode() + request)
            self.port.flush()
            return self.port.read(int(self.port.readline()))
        except (OSError, ValueError) as error:
            self.stop()
            console = (self.folder / "console").read_text(errors="replace")
            raise RuntimeError(f"the machine did not answer\n{console}") from error

    def folder_of(self, target):
        return Path("/opt", target)

    def run_program(self, target, program, *arguments, **options):
        return self.execute(self.folder_of(target) / program, *arguments, **options)

    def run_image(self, target, image, options, arguments, stdin):
        return self.run_program(target, "bin/pnacl-run", *options, "--image",
                                f"/job/image/{image.name}", *arguments, stdin=stdin,
                                files={f"image/{image.name}": image.read_bytes()})

    def execute(self, *command, stdin=b"", files=None):
        """Runs a command in a copy of the current folder, and copies the changes back."""
        folder = str(Path.cwd().relative_to("/"))
        request = io.BytesIO()
        with tarfile.open(fileobj=request, mode="w", format=tarfile.GNU_FORMAT) as archive:
            archive.add(".", folder)
            line = "exec " + shlex.join(map(str, command))
            job = {"command": os.fsencode(line), "stdin": stdin, **(files or {})}
            for name, data in job.items():
                add_file(archive, f"job/{name}", data)

        with tarfile.open(fileobj=io.BytesIO(self.exchange(request.getvalue(), folder))) as reply:
            for path in Path().iterdir():
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
            reply.extractall("/", [member for member in reply
                                   if member.name.startswith(f"{folder}/")])
            status, stdout, stderr = (reply.extractfile(f"job/{name}").read()
                                      for name in ["status", "stdout", "stderr"])
        return Result(int(status), stdout, stderr.decode(errors="replace"))
