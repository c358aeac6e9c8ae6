"""The flags of each family of compilers.

A flag that is in no table does no harm unless it names a folder or file of the project. So the ignored flags are
those that take a path, and those whose ending or value could be taken for a folder's name, as in -fno-common.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

# What a row of a compiler's table of flags can say, and how a word is looked up in such a table.


class Role:
    """What a flag's value is."""

    FOLDER = "folder"
    QUOTE_FOLDER = "quote folder"
    SYSTEM_FOLDER = "system folder"
    CXX_SYSTEM_FOLDER = "system folder for C++"
    C_SYSTEM_FOLDER = "system folder for C"
    STANDARD_FOLDER = "standard folder"  # it counts as one of the compiler's own
    LATE_FOLDER = "late folder"  # it comes after the compiler's own
    FRAMEWORK_FOLDER = "framework folder"
    SYSTEM_FRAMEWORK_FOLDER = "system framework folder"
    PREFIX = "prefix"
    PREFIXED_FOLDER = "prefixed folder"
    PREFIXED_SYSTEM_FOLDER = "prefixed system folder"
    SYSROOT = "sysroot"
    HEADER_SYSROOT = "header sysroot"
    SYSROOT_FOLDER = "folder in the sysroot"
    SYSROOT_FRAMEWORK_FOLDER = "framework folder in the sysroot"
    TOOL_FOLDER = "tool folder"  # its subfolder `include` is a system folder
    WORKING_FOLDER = "working folder"
    NO_STANDARD_FOLDERS = "no standard folders"
    NOT_BESIDE = "not beside"  # a quoted include is not looked for beside its includer
    END_OF_QUOTE_FOLDERS = "end of quote folders"

    FORCED_HEADER = "forced header"
    FORCED_PRECOMPILED = "forced precompiled header"
    PRECOMPILED_FILE = "precompiled file"
    HEADER_TO_PRECOMPILE = "header to precompile"
    OUTPUT = "output"
    LANGUAGE = "language"
    STANDARD = "language standard"
    DEFINE = "define"
    UNDEFINE = "undefine"

    RESPONSE_FILE = "response file"
    CONFIG_FILE = "config file"  # its flags come before the command's own
    FOR_HOST_COMPILER = "for the host compiler"
    FOR_CLANG_DRIVER = "for Clang's driver"
    FOR_PREPROCESSOR = "for the preprocessor"
    FOR_FRONT_END = "for Clang's front end"
    FOR_ONE_TARGET = "for one target"  # its value is a flag for only some of the command's compilations
    TARGET = "target"
    AS_MSVC = "as MSVC"
    END_OF_FLAGS = "end of flags"

    NOT_FOLLOWED = "not followed"  # it changes the search in a way that a search path cannot express
    IGNORED = "ignored"  # it cannot affect includes, even if its value is a path in the project


class Form:
    """Where a flag's value is."""

    NONE = "none"  # -c
    JOINED = "joined"  # -O2, and -O alone
    JOINED_NAME = "joined name"  # -fno-common, but not -fx=y or -fx/y
    JOINED_OR_NEXT = "joined or next"  # -Ia or -I a
    EQUALS_OR_NEXT = "equals or next"  # --sysroot=a or --sysroot a
    ANY = "any"  # -Ia, -I=a or -I a
    NEXT = "next"  # the next word, whatever is joined to the flag


class Flag(NamedTuple):
    role: str
    form: str
    is_list: bool = False  # commas separate several values


class Match(NamedTuple):
    flag: Flag
    value: str | None  # None if it is the next word


def flags(role: str, form: str, names: str, is_list: bool = False) -> dict[str, Flag]:
    """Rows of a table. Spaces separate the names."""
    return dict.fromkeys(names.split(), Flag(role, form, is_list))


class Family:
    """Compilers that take the same flags."""

    def __init__(self, name: str, table: Mapping[str, Flag]) -> None:
        self.name = name
        self._table = table
        self._name_lengths = sorted(set(map(len, table)), reverse=True)

    def __repr__(self) -> str:
        return self.name

    def match(self, word: str) -> Match | None:
        """By the longest name that fits, so that -isystem-after is not taken for -isystem."""
        for length in self._name_lengths:
            flag = self._table.get(word[:length])
            if flag and length <= len(word):
                match = _match_form(flag, word[length:])
                if match:
                    return match
        return None


def _match_form(flag: Flag, rest: str) -> Match | None:
    """`rest` is what follows the flag's name in its word."""
    form = flag.form
    if form == Form.NONE and rest:
        return None
    if form == Form.JOINED_NAME and any(character in rest for character in "=/\\"):
        return None
    if form in (Form.NONE, Form.JOINED, Form.JOINED_NAME):
        return Match(flag, rest)
    if form == Form.NEXT or not rest:
        return Match(flag, None)
    if form == Form.JOINED_OR_NEXT:
        return Match(flag, rest)
    if form == Form.ANY or rest.startswith("="):
        return Match(flag, rest.removeprefix("="))
    return None


# The flags of each family of compilers.

# Clang's own flags that clang-cl takes too. Most are GCC's as well.
_SHARED_BY_CLANG_CL = {
    **flags(Role.FOR_FRONT_END, Form.EQUALS_OR_NEXT, "-Xclang"),
    **flags(Role.CONFIG_FILE, Form.EQUALS_OR_NEXT, "--config"),
    **flags(Role.TOOL_FOLDER, Form.EQUALS_OR_NEXT, "-resource-dir"),
    **flags(Role.END_OF_FLAGS, Form.NONE, "--"),
    **flags(Role.TARGET, Form.EQUALS_OR_NEXT, "-target --target"),
    **flags(Role.NOT_FOLLOWED, Form.JOINED_OR_NEXT, "-ivfsoverlay -vfsoverlay --vfsoverlay"),
    **flags(Role.IGNORED, Form.JOINED_NAME, "-f -no-"),
    **flags(Role.STANDARD, Form.JOINED, "-std= --std="),
    **flags(Role.IGNORED, Form.JOINED, "-W -m -O -g --driver-mode= -Rpass"),
    **flags(
        Role.IGNORED,
        Form.EQUALS_OR_NEXT,
        "-mllvm -fdebug-compilation-dir -fmodules-user-build-path -serialize-diagnostics",
    ),
    **flags(
        Role.IGNORED,
        Form.JOINED,
        """
        -ffile-prefix-map= -fdebug-prefix-map= -fmacro-prefix-map= -fcoverage- -ffile-compilation-dir=
        -fprofile- -fauto-profile= -fcs-profile- -fmemory-profile -fsanitize -fno-sanitize -fxray- -fcrash-diagnostics
        -fplugin -fpass-plugin= -frandom-seed= -ftime-trace -fdump- -fopt-info -foptimization-record- -fproc-stat-
        -fsave-optimization-record -fthinlto-index= -fbasic-block-sections= -fuse-ld= -fdeps- -fdiagnostics-
        -fvisibility -flto -fopenmp -ffp- -fcf-protection= -ftls-model= -ftrivial-auto-var-init= -fexcess-precision=
        -fzero-call-used-regs= -finput-charset= -fexec-charset= -finstrument-functions- -fobjc- -fsycl
        --warning-suppression-mappings=
        """,
    ),
    # With modules, an include still names the same file.
    **flags(
        Role.IGNORED,
        Form.JOINED,
        """
        -fmodule-map-file= -fmodule-file= -fmodule-name= -fmodule-mapper= -fmodule-output= -fmodules-cache-path=
        -fprebuilt-module-path= -fbuild-session-file=
        """,
    ),
}

_GNU = {
    **_SHARED_BY_CLANG_CL,
    **flags(Role.FOLDER, Form.JOINED_OR_NEXT, "-I"),
    **flags(Role.FOLDER, Form.EQUALS_OR_NEXT, "--include-directory"),
    **flags(Role.END_OF_QUOTE_FOLDERS, Form.NONE, "-I- --include-barrier"),
    **flags(Role.QUOTE_FOLDER, Form.JOINED_OR_NEXT, "-iquote"),
    **flags(Role.SYSTEM_FOLDER, Form.JOINED_OR_NEXT, "-isystem"),
    **flags(Role.CXX_SYSTEM_FOLDER, Form.JOINED_OR_NEXT, "-cxx-isystem -stdlib++-isystem"),
    **flags(Role.C_SYSTEM_FOLDER, Form.JOINED_OR_NEXT, "-c-isystem"),
    **flags(Role.STANDARD_FOLDER, Form.JOINED_OR_NEXT, "-internal-isystem -internal-externc-isystem"),
    **flags(Role.LATE_FOLDER, Form.JOINED_OR_NEXT, "-idirafter -isystem-after"),
    **flags(Role.LATE_FOLDER, Form.EQUALS_OR_NEXT, "--include-directory-after"),
    **flags(Role.FRAMEWORK_FOLDER, Form.JOINED_OR_NEXT, "-F"),
    **flags(Role.SYSTEM_FRAMEWORK_FOLDER, Form.JOINED_OR_NEXT, "-iframework"),
    **flags(Role.PREFIX, Form.JOINED_OR_NEXT, "-iprefix"),
    **flags(Role.PREFIX, Form.EQUALS_OR_NEXT, "--include-prefix"),
    **flags(Role.PREFIXED_FOLDER, Form.JOINED_OR_NEXT, "-iwithprefixbefore"),
    **flags(Role.PREFIXED_FOLDER, Form.EQUALS_OR_NEXT, "--include-with-prefix-before"),
    **flags(Role.PREFIXED_SYSTEM_FOLDER, Form.JOINED_OR_NEXT, "-iwithprefix"),
    **flags(Role.PREFIXED_SYSTEM_FOLDER, Form.EQUALS_OR_NEXT, "--include-with-prefix --include-with-prefix-after"),
    **flags(Role.SYSROOT, Form.EQUALS_OR_NEXT, "--sysroot"),
    **flags(Role.HEADER_SYSROOT, Form.JOINED_OR_NEXT, "-isysroot"),
    **flags(Role.SYSROOT_FOLDER, Form.JOINED_OR_NEXT, "-iwithsysroot"),
    **flags(Role.SYSROOT_FRAMEWORK_FOLDER, Form.JOINED_OR_NEXT, "-iframeworkwithsysroot"),
    **flags(Role.TOOL_FOLDER, Form.JOINED_OR_NEXT, "-B"),
    **flags(Role.WORKING_FOLDER, Form.ANY, "-working-directory"),
    **flags(Role.NO_STANDARD_FOLDERS, Form.NONE, "-nostdinc -nostdlibinc --no-standard-includes"),
    **flags(Role.FORCED_HEADER, Form.JOINED_OR_NEXT, "-include -imacros"),
    **flags(Role.FORCED_HEADER, Form.ANY, "--imacros"),
    **flags(Role.FORCED_HEADER, Form.EQUALS_OR_NEXT, "--include --pre-include"),
    **flags(Role.FORCED_PRECOMPILED, Form.EQUALS_OR_NEXT, "-include-pch"),
    **flags(Role.OUTPUT, Form.JOINED_OR_NEXT, "-o"),
    **flags(Role.OUTPUT, Form.EQUALS_OR_NEXT, "--output"),
    **flags(Role.LANGUAGE, Form.JOINED_OR_NEXT, "-x"),
    **flags(Role.DEFINE, Form.JOINED_OR_NEXT, "-D"),
    **flags(Role.DEFINE, Form.EQUALS_OR_NEXT, "--define-macro"),
    **flags(Role.UNDEFINE, Form.JOINED_OR_NEXT, "-U"),
    **flags(Role.UNDEFINE, Form.EQUALS_OR_NEXT, "--undefine-macro"),
    **flags(Role.RESPONSE_FILE, Form.EQUALS_OR_NEXT, "--options-file"),
    **flags(Role.FOR_PREPROCESSOR, Form.JOINED, "-Wp,", is_list=True),
    **flags(Role.FOR_PREPROCESSOR, Form.EQUALS_OR_NEXT, "-Xpreprocessor"),
    **flags(Role.FOR_HOST_COMPILER, Form.JOINED, "-Wc,", is_list=True),  # libtool's
    **flags(Role.FOR_ONE_TARGET, Form.NEXT, "-Xarch_ -Xopenmp-target -Xoffload-"),
    **flags(Role.NOT_FOLLOWED, Form.NONE, "-remap"),
    **flags(Role.AS_MSVC, Form.NONE, "-fms-compatibility"),
    **flags(
        Role.IGNORED,
        Form.NONE,
        """
        -c -S -E -P -C -H -M -MM -MD -MMD -MP -MG -w -v -s -p -pg -pipe -pthread -pthreads -pie -ansi -pedantic
        -pedantic-errors -shared -static -rdynamic -dynamiclib -nostdlib -nostdinc++ -nobuiltininc -nostartfiles
        -nocudalib -nocudainc -nogpulib -nogpuinc -nolibc -nostdlib++ -symbolic -bundle -dynamic -save-stats
        -nodefaultlibs -undef -trigraphs -traditional-cpp -integrated-as -emit-llvm -emit-pch -cc1 -Qunused-arguments
        """,
    ),
    **flags(Role.IGNORED, Form.JOINED, "-stdlib= -save-temps --cuda- --offload- --rocm- --gcc- --ld-path="),
    **flags(Role.IGNORED, Form.JOINED_OR_NEXT, "-MF -MT -MQ -MJ -L -l -T"),
    **flags(
        Role.IGNORED,
        Form.EQUALS_OR_NEXT,
        """
        -Xlinker -Xassembler -Xanalyzer -Xcuda-ptxas -Xcuda-fatbinary -arch -framework -install_name -rpath --param
        -u -z -G -aux-info -dumpbase -dumpbase-ext -dumpdir -dependency-file --serialize-diagnostics -gcc-toolchain
        -index-store-path -index-unit-output-path -main-file-name -triple -load -plugin -add-plugin
        -gen-cdb-fragment-path -object-file-name
        """,
    ),
    **flags(Role.IGNORED, Form.NEXT, "-plugin-arg-"),
}

# Handed straight to the preprocessor, these two name the depfile.
_PREPROCESSOR = {**_GNU, **flags(Role.IGNORED, Form.EQUALS_OR_NEXT, "-MD -MMD")}


def _with_slash_or_dash(table: dict[str, Flag]) -> dict[str, Flag]:
    return {start + name: flag for name, flag in table.items() for start in "/-"}


_MSVC = _SHARED_BY_CLANG_CL | _with_slash_or_dash(
    {
        **flags(Role.FOLDER, Form.JOINED_OR_NEXT, "I"),
        **flags(Role.SYSTEM_FOLDER, Form.JOINED_OR_NEXT, "external:I"),
        **flags(Role.STANDARD_FOLDER, Form.JOINED_OR_NEXT, "imsvc"),
        **flags(Role.NO_STANDARD_FOLDERS, Form.NONE, "X"),
        **flags(Role.FORCED_HEADER, Form.JOINED_OR_NEXT, "FI"),
        **flags(Role.HEADER_TO_PRECOMPILE, Form.JOINED, "Yc"),
        **flags(Role.PRECOMPILED_FILE, Form.JOINED, "Fp"),
        **flags(Role.PRECOMPILED_FILE, Form.JOINED_OR_NEXT, "Fp:"),
        **flags(Role.DEFINE, Form.JOINED_OR_NEXT, "D"),
        **flags(Role.UNDEFINE, Form.JOINED_OR_NEXT, "U"),
        **flags(Role.FOR_CLANG_DRIVER, Form.JOINED, "clang:"),
        **flags(Role.END_OF_FLAGS, Form.NONE, "link"),
        # The header of /Yu is included by the source, or else by /FI.
        **flags(Role.IGNORED, Form.JOINED, "Yu Yl Fo Fd Fe Fa FA Fi Fm FR Fr pathmap: analyze d1 d2"),
        **flags(Role.IGNORED, Form.JOINED_NAME, "EH G M O Q RTC W Z wd we wo w1 w2 w3 w4 vm external: permissive"),
        **flags(Role.STANDARD, Form.JOINED, "std:"),
        **flags(Role.IGNORED, Form.JOINED, "arch: fp: guard: diagnostics: source-charset: execution-charset:"),
        **flags(Role.IGNORED, Form.JOINED, "showIncludes experimental: openmp favor: volatile: errorReport: fsanitize"),
        **flags(Role.IGNORED, Form.NONE, "c nologo bigobj utf-8 sdl TC TP FS FC JMC Brepro interface"),
        **flags(
            Role.IGNORED,
            Form.JOINED_OR_NEXT,
            """
            Fo: Fd: Fe: Fi: Tc Tp AI FU sourceDependencies sourceDependencies:directives scanDependencies ifcOutput
            ifcSearchDir reference analyze:log analyze:ruleset analyze:plugin experimental:log
            winsysroot winsdkdir vctoolsdir diasdkdir
            """,
        ),
        **flags(Role.IGNORED, Form.EQUALS_OR_NEXT, "o"),
    }
)

# nvcc can pass the flags that it does not know to the host compiler.
_NVCC = {
    **_GNU,
    **flags(Role.FOLDER, Form.ANY, "-I --include-path", is_list=True),
    **flags(Role.SYSTEM_FOLDER, Form.ANY, "-isystem --system-include", is_list=True),
    **flags(Role.FORCED_HEADER, Form.ANY, "-include --pre-include", is_list=True),
    **flags(Role.DEFINE, Form.ANY, "-D --define-macro", is_list=True),
    **flags(Role.UNDEFINE, Form.ANY, "-U --undefine-macro", is_list=True),
    **flags(Role.RESPONSE_FILE, Form.EQUALS_OR_NEXT, "-optf --options-file", is_list=True),
    **flags(Role.FOR_HOST_COMPILER, Form.EQUALS_OR_NEXT, "-Xcompiler --compiler-options", is_list=True),
    **flags(Role.IGNORED, Form.JOINED, "--expt- -rdc= --relocatable-device-code="),
    **flags(Role.IGNORED, Form.NONE, "-G -dc -dw -lineinfo -ptx -cubin"),
    **flags(
        Role.IGNORED,
        Form.EQUALS_OR_NEXT,
        """
        --output-file -odir --output-directory --dependency-output --dependency-target-name -ccbin --compiler-bindir
        --library-path -keep-dir --keep-dir -ldir --libdevice-directory -gencode --generate-code --gpu-architecture
        -code --gpu-code -Xptxas --ptxas-options -Xcudafe -Xnvlink -Xfatbin --linker-options --x -cudart --cudart
        """,
    ),
}

_TI = {
    **flags(Role.FOLDER, Form.ANY, "-I -i"),
    **flags(Role.FOLDER, Form.EQUALS_OR_NEXT, "--include_path"),
    **flags(Role.FORCED_HEADER, Form.EQUALS_OR_NEXT, "--preinclude"),
    **flags(Role.DEFINE, Form.ANY, "-D -d"),
    **flags(Role.DEFINE, Form.EQUALS_OR_NEXT, "--define"),
    **flags(Role.UNDEFINE, Form.ANY, "-U -u"),
    **flags(Role.UNDEFINE, Form.EQUALS_OR_NEXT, "--undefine"),
    **flags(Role.RESPONSE_FILE, Form.ANY, "-@"),
    **flags(Role.RESPONSE_FILE, Form.EQUALS_OR_NEXT, "--cmd_file"),
    **flags(Role.END_OF_FLAGS, Form.NONE, "-z --run_linker"),
    **flags(Role.IGNORED, Form.NONE, "-c -g -k -q"),
    **flags(Role.IGNORED, Form.JOINED, "-O -o -m -pd -ppd --preproc_ --diag_ --abi= --silicon_version="),
    **flags(Role.IGNORED, Form.ANY, "-fa -fb -fc -fe -ff -fo -fp -fr -fs -ft"),
    **flags(
        Role.IGNORED,
        Form.EQUALS_OR_NEXT,
        """
        --c_file --cpp_file --asm_file --output_file --obj_directory --asm_directory --temp_directory --list_directory
        --pp_directory --abs_directory
        """,
    ),
}

_IAR = {
    **flags(Role.FOLDER, Form.JOINED_OR_NEXT, "-I"),
    **flags(Role.STANDARD_FOLDER, Form.EQUALS_OR_NEXT, "--system_include_dir"),
    **flags(Role.FORCED_HEADER, Form.EQUALS_OR_NEXT, "--preinclude"),
    **flags(Role.DEFINE, Form.JOINED_OR_NEXT, "-D"),
    **flags(Role.UNDEFINE, Form.JOINED_OR_NEXT, "-U"),
    **flags(Role.RESPONSE_FILE, Form.EQUALS_OR_NEXT, "-f --f"),
    **flags(Role.IGNORED, Form.NONE, "-c -e -r"),
    **flags(Role.IGNORED, Form.JOINED, "-O"),
    **flags(Role.IGNORED, Form.JOINED_OR_NEXT, "-o"),
    **flags(Role.IGNORED, Form.EQUALS_OR_NEXT, "--output --cpu --fpu --core --endian --cpu_mode --diagnostics_tables"),
    **flags(Role.IGNORED, Form.NEXT, "-l --dependencies --preprocess --predef_macros"),
}

# Arm Compiler 5. From version 6 on, it is a Clang.
_ARM = {
    **flags(Role.FOLDER, Form.JOINED_OR_NEXT, "-I", is_list=True),
    **flags(Role.STANDARD_FOLDER, Form.JOINED_OR_NEXT, "-J", is_list=True),
    **flags(Role.NOT_BESIDE, Form.NONE, "--sys_include"),
    **flags(Role.NOT_FOLLOWED, Form.NONE, "--kandr_include"),
    **flags(Role.FORCED_HEADER, Form.EQUALS_OR_NEXT, "--preinclude"),
    **flags(Role.DEFINE, Form.JOINED_OR_NEXT, "-D"),
    **flags(Role.UNDEFINE, Form.JOINED_OR_NEXT, "-U"),
    **flags(Role.RESPONSE_FILE, Form.EQUALS_OR_NEXT, "--via --Via"),
    **flags(Role.IGNORED, Form.NONE, "-c -g"),
    **flags(Role.IGNORED, Form.JOINED, "-O -W -L -A --diag_"),
    **flags(Role.IGNORED, Form.JOINED_OR_NEXT, "-o"),
    **flags(
        Role.IGNORED,
        Form.EQUALS_OR_NEXT,
        """
        --cpu --fpu --apcs --depend --depend_dir --depend_target --depend_format --list_dir --asm_dir --output_dir
        --omf_browse --feedback --errors --pch_dir --create_pch
        """,
    ),
}

GCC = Family("GCC", _GNU)
CLANG = Family("Clang", _GNU)
PREPROCESSOR = Family("the preprocessor", _PREPROCESSOR)
MSVC = Family("MSVC", _MSVC)
NVCC = Family("nvcc", _NVCC)
TI = Family("TI", _TI)
IAR = Family("IAR", _IAR)
ARM = Family("Arm", _ARM)
