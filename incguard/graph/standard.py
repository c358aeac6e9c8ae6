"""The headers that the C, C++ and POSIX standards name."""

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
process sysexits windows winsock winsock2 ws2tcpip"""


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
