"""What a name says of a file: whether it is the system's, a library's, or a test's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from incguard.graph.model import EXTERNAL, Include
from incguard.graph.names import normalize_path

# The headers that the C, C++ and POSIX standards name.

_C = """assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg stdatomic
stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time uchar wchar wctype"""

_POSIX = """aio arpa/inet cpio devctl dirent dlfcn endian fcntl fmtmsg fnmatch ftw glob grp iconv langinfo libgen
libintl monetary mqueue ndbm net/if netdb netinet/in netinet/tcp nl_types poll pthread pwd regex sched search semaphore
spawn strings stropts sys/ipc sys/mman sys/msg sys/resource sys/select sys/sem sys/shm sys/socket sys/stat sys/statvfs
sys/time sys/times sys/types sys/uio sys/un sys/utsname sys/wait syslog tar termios trace ulimit unistd utime utmpx
wordexp"""

_CXX = """algorithm any array atomic barrier bit bitset cassert ccomplex cctype cerrno cfenv cfloat charconv chrono
cinttypes ciso646 climits clocale cmath codecvt compare complex concepts condition_variable contracts coroutine csetjmp
csignal cstdalign cstdarg cstdbool cstddef cstdint cstdio cstdlib cstring ctgmath ctime cuchar cwchar cwctype debugging
deque exception execution expected filesystem flat_map flat_set format forward_list fstream functional future generator
hazard_pointer hive initializer_list inplace_vector iomanip ios iosfwd iostream istream iterator latch limits linalg
list locale map mdspan memory memory_resource meta mutex new numbers numeric optional ostream print queue random ranges
ratio rcu regex scoped_allocator semaphore set shared_mutex simd source_location span spanstream sstream stack
stacktrace stdexcept stdfloat stop_token streambuf string string_view strstream syncstream system_error text_encoding
thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector version"""

_MODULES = ["std", "std.compat"]

# Common platform headers, of which projects keep stand-ins.
_PLATFORM = """alloca byteswap conio direct elf err execinfo features getopt ifaddrs intrin io link malloc memory paths
process syscall sysexits windows winsock winsock2 ws2tcpip"""


def _with_h_ending(names: str) -> list[str]:
    return [f"{name}.h" for name in names.split()]


STANDARD_HEADERS = frozenset(_with_h_ending(_C) + _with_h_ending(_POSIX) + _CXX.split() + _MODULES)
SYSTEM_HEADERS = STANDARD_HEADERS.union(_with_h_ending(_PLATFORM))
# What is installed for all projects includes none of this one's files, and would take long to read.
SYSTEM_FOLDERS = ("/usr/include/", "/usr/lib/", "/usr/local/include/")


def is_read_once_by_standard(spelling: str) -> bool:
    """The standards say so of all their headers but one."""
    return spelling in STANDARD_HEADERS and spelling not in ("assert.h", "cassert")


def is_system_header(spelling: str) -> bool:
    if spelling in SYSTEM_HEADERS:
        return True
    return spelling.startswith("sys/") and spelling.count("/") == 1


# Whether an include that was not resolved looks like one of the project's own, or like a library's.

# The top folders of widely used libraries, in lower case.
_LIBRARIES = frozenset(
    """absl asm benchmark boost catch2 cl cuda curl doctest eigen eigen3 flatbuffers fmt folly gflags gl glib glm glog
    gmock google grpcpp gsl gtest gtk linux mach netinet nlohmann opencv2 openssl pybind11 qtcore qtgui qtwidgets
    rapidjson sdl2 spdlog sys tbb thrust unicode vulkan x11 yaml-cpp""".split()  # noqa: SIM905
)


def uses_only_quotes(includes: Iterable[Include], kinds: Sequence[str]) -> bool:
    """Whether the project's own headers, where they are spelled with a folder, are always in quotes."""
    forms = set()
    for include in includes:
        if kinds[include.target] != EXTERNAL and "/" in (include.spelling or ""):
            forms.add(include.form)
    return forms == {"quote"}


def looks_like_own_header(spelling: str, form: str | None, project_uses_only_quotes: bool) -> bool:
    """`form` is None for the label of a drawn graph, which shows no quotes or angles."""
    top, slash, _ = normalize_path(spelling).partition("/")
    if slash and top.lower() in _LIBRARIES:
        return False
    if form == "quote":
        return True
    if form == "angle" and project_uses_only_quotes:
        return False
    return bool(slash)


# What a name says about the purpose of a file or folder: product, or tests, examples and the like.

_TEST_WORD = r"[a-z]*tests?|test(ing|data|ers?|suite|utils?|lib)|examples?|samples?|demos?|bench(marks?)?|fuzz[a-z]*"
# These end as unittest and browsertest do.
_ORDINARY_WORDS = ("latest", "contest", "attest", "protest", "fastest", "shortest", "greatest", "smartest")


def words_of(name: str) -> list[str]:
    """In lower case, from snake_case, kebab-case or CamelCase."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def is_test_word(word: str) -> bool:
    return re.fullmatch(_TEST_WORD, word) is not None and word not in _ORDINARY_WORDS


def is_test_folder(name: str) -> bool:
    """Such as tests, test_util, unit-tests or armnnTestUtils."""
    words = words_of(name)
    return bool(words) and (is_test_word(words[0]) or is_test_word(words[-1]) or "test" in words)


def is_in_test_folder(path: str) -> bool:
    return any(map(is_test_folder, path.split("/")[:-1]))
