"""A word that is not understood is kept if it names something in the project. Ordinary commands have none."""

import pytest
from command_support import read_unit

# Each is also the end, or the value, of some flag below.
FOLDERS = """c d e s lib src obj out arch kernel include common strong hidden all address auto thin init mm zero gnu
function protector exceptions tools build/obj bazel-out/k8/bin"""
ORDINARY_COMMANDS = {
    "CMake with GCC": """/usr/bin/c++ -DP_EXPORTS -DDATA=\\"src\\" -Isrc -isystem include -O3 -std=gnu++17 -flto=auto
        -fno-fat-lto-objects -fPIC -fvisibility=hidden -fno-exceptions -Wall -pedantic -pthread -fsanitize=address
        -fmodules-ts -fmodule-mapper=obj/a.o.modmap -fdeps-format=p1689r5 -x c++ -MD -MT obj/a.o -MF obj/a.o.d
        --coverage -o obj/a.o -c src/a.c""",
    "CMake with MSVC": r"""C:\VS\cl.exe /nologo /TP -Isrc -external:Iinclude -external:W0 /DWIN32 /EHsc /Ob0 /Od /RTC1
        -std:c++20 -MDd -Zi /W4 /permissive- /Zc:__cplusplus /utf-8 /showIncludes /Foobj\a.obj /Fdobj\ /FS /Gd /TC
        -c src\a.c""",
    "CMake with nvcc": """nvcc -forward-unknown-to-host-compiler -ccbin=tools/cc -Isrc -arch=native -rdc=true
        --generate-code=arch=compute_80,code=[compute_80,sm_80] --expt-relaxed-constexpr --use_fast_math
        -Xcompiler=-fPIC -Xcudafe --diag_suppress=20012 -Werror all-warnings -x cu -c src/a.c -o obj/a.o""",
    "Meson": """ccache cc -Iobj -I. -fdiagnostics-color=always -D_FILE_OFFSET_BITS=64 -Winvalid-pch -Wextra -O0 -g
        -fprofile-use=src -MD -MQ obj/a.o -MF obj/a.o.d -o obj/a.o -c src/a.c""",
    "Bazel": """tools/cc_wrapper.sh -U_FORTIFY_SOURCE -fstack-protector -B/usr/bin -fno-omit-frame-pointer -MD
        -MF bazel-out/k8/bin/a.pic.d -frandom-seed=bazel-out/k8/bin/a.pic.o -iquote . -iquote bazel-out/k8/bin
        -fmodule-name=//src:a -fmodule-map-file=bazel-out/k8/bin/a.cppmap -fmodules-strict-decluse -Xclang
        -fno-cxx-modules -fno-canonical-system-headers -no-canonical-prefixes -fdebug-prefix-map=.=.
        '-D__DATE__="redacted"' -c src/a.c -o bazel-out/k8/bin/a.pic.o""",
    "kbuild": """gcc -Wp,-MMD,src/.a.o.d -nostdinc -I./arch -I./include -include ./include/k.h -fmacro-prefix-map=./=
        -fshort-wchar -fno-common -mcmodel=kernel -mno-red-zone -fcf-protection=none -falign-jumps=1
        -mindirect-branch=thunk-extern -fpatchable-function-entry=16,16 -fstack-protector-strong -pg -mrecord-mcount
        -ftrivial-auto-var-init=zero --param=allow-store-data-races=0 --param asan-stack=1 -fplugin=./tools/p.so
        -Wa,-Iarch -fconserve-stack -DKBUILD_MODFILE='"src/a"' -c -o src/a.o src/a.c""",
    "Chromium": """tools/rewrapper -cfg=tools/r.cfg -exec_root=. tools/clang++ -MMD -MF obj/a.o.d -I. -Iout
        -fno-delete-null-pointer-checks -fcrash-diagnostics-dir=tools -mllvm -instcombine-lower-dbg-declare=0
        -ffile-compilation-dir=. -Xclang -fdebug-compilation-dir -Xclang . -Xclang -add-plugin -Xclang find-bad
        -Xclang -plugin-arg-find-bad -Xclang exclude-path=lib --warning-suppression-mappings=tools/r.cfg
        -fsanitize-ignorelist=tools/r.cfg -fprofile-sample-use=tools/r.cfg -flto=thin --target=x86_64-linux-gnu
        -nostdinc++ -isystemlib --sysroot=tools -c src/a.c -o obj/a.o""",
    "Chromium with clang-cl": """tools/clang-cl.exe /c src/a.c /Foobj/a.obj /nologo /showIncludes:user /winsysroottools
        -I. -fmsc-version=1934 /Zc:twoPhase -ffile-compilation-dir=. /Brepro /clang:-fno-exceptions /guard:cf,nochecks
        -fcrash-diagnostics-dir=tools /Fdobj/a.pdb""",
    "Arm GCC": "arm-none-eabi-gcc -mthumb --specs=nano.specs -Ttools/r.cfg -Wa,-alms=obj/a.lst -c src/a.c -o obj/a.o",
    "Automake": "/bin/sh libtool --tag=CC --mode=compile gcc -I. -MT a.lo -MP -c -o a.lo src/a.c && mv -f a.Tpo obj",
    "TI": "armcl -mv7M4 --code_state=16 -me --include_path=src --obj_directory=obj --preproc_dependency=obj src/a.c",
    "IAR": "iccarm --silent src/a.c -Isrc -lC obj --dependencies=ns obj/a.d --dlib_config normal -e -Oh -o obj",
    "Arm": "armcc --c99 -c --cpu Cortex-M4 --apcs=interwork --split_sections -Isrc --depend obj/a.d -o obj src/a.c",
}


@pytest.fixture(autouse=True)
def project(box):
    files = ["src/a.c", "src/b.c", "tools/r.cfg", "tools/cc_wrapper.sh", "include/k.h", "kit/k.h"]
    box.write(dict.fromkeys([*files, *(f"{folder}/keep" for folder in FOLDERS.split())], ""))


def unknown_words(command):
    return read_unit(command, file="src/a.c").unknown_words


@pytest.mark.parametrize("build", ORDINARY_COMMANDS)
def test_an_ordinary_command_has_none(build):
    assert unknown_words(" ".join(ORDINARY_COMMANDS[build].split())) == ()


@pytest.mark.parametrize(
    ("compiler", "words"),
    [
        ("cc", "--headers=kit"),
        ("cc", "--headers kit"),
        ("cc", "-Ykit"),
        ("cc", "-YI,/none,kit"),
        ("cc", "-fheaders=kit"),
        ("cc", "-specs=tools/r.cfg"),
        ("ccrx", "-preinclude=kit/k.h"),
        ("ccrx", "-Ikit,lib"),
        ("c51", "INCDIR(kit)"),
        ("cl", "/headers:kit"),
        ("cl", "/headers kit"),
        ("iccarm", "--headers kit"),
        ("clang", "-ivfsoverlay /anywhere/map.yaml"),
        ("clang", "-I/anywhere/all.hmap"),
        ("clang", "--config installed.cfg"),
    ],
)
def test_a_word_that_may_change_the_search_is_kept(compiler, words):
    assert unknown_words(f"{compiler} -c src/a.c {words}") == (words,)


def test_so_is_a_variable():
    assert unknown_words("C6X_C_DIR=kit cl6x src/a.c") == ("C6X_C_DIR=kit",)


def test_so_is_a_word_in_a_response_file_or_for_the_preprocessor(box):
    box.write({"f.rsp": "--headers=kit"})
    assert unknown_words("cc @f.rsp -Wp,--more=lib src/a.c") == ("--headers=kit", "--more=lib")


@pytest.mark.parametrize("words", ["--headers=/usr/include", "--headers=none", "--source=src/a.c", "src/b.c", "-novel"])
def test_a_word_that_names_nothing_else_of_the_project_is_harmless(words):
    assert unknown_words(f"cc {words} src/a.c") == ()
