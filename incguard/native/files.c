/* Reads files for the lexer. From Python, that would take longer than lexing them, and could not share the cores. */

#define _POSIX_C_SOURCE 200809L

#include "native.h"

#include <fcntl.h>
#include <sys/stat.h>

#ifdef _WIN32
#include <io.h>
#define open_for_reading(path) _wopen(path, _O_RDONLY | _O_BINARY | _O_NOINHERIT)
#define read_some(file, bytes, size) _read(file, bytes, (unsigned)(size))
#define close_file _close
#define status_of _fstat64
#define is_regular(status) (((status).st_mode & _S_IFMT) == _S_IFREG)
typedef struct _stat64 Status;
#else
#include <unistd.h>
/* Without O_NONBLOCK, even opening a pipe could block for ever. */
#define open_for_reading(path) open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
#define read_some read
#define close_file close
#define status_of fstat
#define is_regular(status) S_ISREG((status).st_mode)
typedef struct stat Status;
#endif

#define MAX_FILE_BYTES (256 << 20) /* as in fs/files.py */
#define LARGE_FILE_BYTES (1 << 20)
/* glibc gives a freed block back to the system only above 32 MB. Pages that are never written cost nothing. */
#define ROOM_FOR_LARGE_FILE (33 << 20)

static bool read_open_file(int file, Buffer *content, int64_t *changed_at)
{
    Status status;
    if (status_of(file, &status) != 0 || !is_regular(status) || status.st_size < 0 || status.st_size > MAX_FILE_BYTES) {
        return false;
    }
    /* One byte more is asked for, which shows a file that has grown. */
    size_t size = (size_t)status.st_size;
    size_t room = size >= LARGE_FILE_BYTES && size < ROOM_FOR_LARGE_FILE ? ROOM_FOR_LARGE_FILE : size + 1;
    if (!reserve(content, room) || read_some(file, content->bytes, size + 1) != status.st_size) {
        return false;
    }
    content->size = size;
    if (status_of(file, &status) != 0) {
        return false;
    }
    *changed_at = status.st_mtime > status.st_ctime ? status.st_mtime : status.st_ctime;
    return true;
}

bool read_whole_file(const PathCharacter *path, Buffer *content, int64_t *changed_at)
{
    content->size = 0;
    int file = open_for_reading(path);
    if (file < 0) {
        return false;
    }
    bool is_read = read_open_file(file, content, changed_at);
    close_file(file);
    return is_read;
}
