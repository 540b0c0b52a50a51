"""An installed tree and the Debian packages, in a new place. `make test-packages` runs this."""
import os
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, execute
from host_helpers import PROBE, PROBE_PEXE

PACKAGES = BUILD / "deb"


def installed():
    execute("make", "-C", ROOT, "install", f"BUILD={os.path.relpath(BUILD, ROOT)}",
            f"DESTDIR={Path.cwd()}/stage", "PREFIX=/opt/pnacl").expect_success()
    return Path(shutil.move("stage/opt/pnacl", "moved")).resolve()


def unpacked(pattern="*"):
    for package in PACKAGES.glob(f"{pattern}.deb"):
        execute("dpkg-deb", "--extract", package, "root").expect_success()
    return Path("root/usr").resolve()


@pytest.mark.parametrize("install", [installed, unpacked])
def test_compile_run_and_embed(install):
    prefix = install()
    Path("hello.c").write_text('#include <stdio.h>\nint main(void) { puts("hello"); }\n')
    script = f"""
        export PATH={prefix}/bin:$PATH PKG_CONFIG_PATH={prefix}/lib/pkgconfig
        export LD_LIBRARY_PATH={prefix / "lib" if install is unpacked else ""}
        examples={prefix}/share/doc/pnacl/examples
        pnacl-cc hello.c -o hello.pexe
        pnacl-run hello.pexe
        pnacl-cc -O2 $examples/plugin.c -o plugin.pexe
        cc $examples/plugin-server.c $(pkg-config --define-prefix --cflags --libs pnacl) -o shared
        echo shared | ./shared plugin.pexe
        cc -static $examples/plugin-server.c -o static \
            $(pkg-config --define-prefix --static --cflags --libs pnacl)
        export PNACL_HELPER_DIR=$(pkg-config --define-prefix --variable=helperdir pnacl)
        echo static | ./static plugin.pexe"""
    output = execute("sh", "-ec", script).expect_success().text
    assert output == "hello\nshared: SHARED\nstatic: STATIC\n"
    for program in (prefix / "bin").iterdir():
        assert list((prefix / "share/man/man1").glob(f"{program.name}.1*"))
    assert (prefix / "lib/binfmt.d/pnacl.conf").read_text().startswith(":pnacl:M::PEXE::/")


def test_the_runtime_package_runs_pexes_with_no_llvm():
    package = next(PACKAGES.glob("pnacl-runtime*.deb"))
    depends = execute("dpkg-deb", "--field", package, "Depends").expect_success().text
    assert not any(name in depends for name in ["llvm", "sdl", "egl"])
    prefix = unpacked("pnacl-runtime*")
    assert not (prefix / "libexec/pnacl/pnacl-loader").exists()
    for words in (["--image", PROBE], [PROBE_PEXE], ["--mode=aot", PROBE_PEXE]):
        assert execute(prefix / "bin/pnacl-run", *words, "exit", 7).status == 7


def test_the_media_package_brings_the_window_and_3d():
    unpacked("pnacl-sdk*")
    prefix = unpacked("pnacl-runtime*")
    execute(prefix / "bin/pnacl-cc", ROOT / "tests/pepper/probe/lamp.c", "-lppapi_gles2", "-lppapi",
            "-o", "lamp.pexe").expect_success()
    environment = {**os.environ, "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    commands = [[prefix / "bin/pnacl-run", *options, "--frame-count", "2", "lamp.pexe"]
                for options in (["--window"], ["--frames", "frames"])]
    for command in commands:
        result = execute(*command, env=environment)
        assert result.status != 0 and "pnacl-media" in result.stderr
    unpacked("pnacl-media*")
    for command in commands:
        execute(*command, env=environment).expect_success()
    assert len(list(Path("frames").iterdir())) == 2
