/* Each entry is a file named after the hash of its key. It holds the value, the whole key and a
 * checksum, and appears by a rename, so that a reader gets the right value or none. A hit renews
 * the file's time, and the oldest files go when the folder is full. */
#include "core/cache.h"

#include "core/hash.h"
#include "core/shape.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING ".brtcache"
#define DRAFT_ENDING ".XXXXXX"

enum {
    MOST_BYTES = 256 << 20,
    DISK_BLOCK = 4096,
    HASH_DIGITS = 16,
    NAME_SIZE = HASH_DIGITS + sizeof ENDING DRAFT_ENDING,
    PATH_SIZE = PATH_MAX + NAME_SIZE,
};

/* Entries hold machine code, so a set-user-ID program takes no folder from its caller. */
static const char *absolute_setting(const char *name)
{
    const char *path = secure_getenv(name);
    return path && *path == '/' ? path : NULL;
}

void brt_cache_init(brt_cache *cache)
{
    const char *chosen = secure_getenv("BRT_CACHE_DIR"), *base;
    char *folder = cache->folder, here[PATH_MAX];
    int length = 0;
    if (chosen && *chosen == '/')
        length = snprintf(folder, PATH_MAX, "%s", chosen);
    else if (chosen && *chosen)
        length = getcwd(here, sizeof here) ? snprintf(folder, PATH_MAX, "%s/%s", here, chosen) : 0;
    else if ((base = absolute_setting("XDG_CACHE_HOME")) != NULL)
        length = snprintf(folder, PATH_MAX, "%s/brook", base);
    else if ((base = absolute_setting("HOME")) != NULL)
        length = snprintf(folder, PATH_MAX, "%s/.cache/brook", base);
    if (length <= 0 || length >= PATH_MAX)
        *folder = '\0';
    cache->most_bytes = MOST_BYTES;
}

static void find_path(char path[PATH_SIZE], const brt_cache *cache, const char *key,
                      const char *ending)
{
    snprintf(path, PATH_SIZE, "%s/%016" PRIx64 "%s", cache->folder,
             brt_hash_text(BRT_HASH_START, key), ending);
}

static bool is_trusted(const struct stat *status)
{
    return S_ISREG(status->st_mode) && (status->st_uid == geteuid() || status->st_uid == 0);
}

static char *read_entry(const brt_cache *cache, int file, size_t *size)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !is_trusted(&status) || status.st_size == 0 ||
        (uintmax_t)status.st_size > cache->most_bytes)
        return NULL;
    *size = (size_t)status.st_size;
    char *entry = malloc(*size);
    if (entry && read(file, entry, *size) == (ssize_t)*size)
        return entry;
    free(entry);
    return NULL;
}

/* Sets `size` from that of the entry to that of its value. */
static bool is_intact(const char *entry, size_t *size, const char *key)
{
    size_t key_size = strlen(key) + 1;
    uint64_t checksum;
    if (*size < key_size + sizeof checksum)
        return false;
    *size -= key_size + sizeof checksum;
    checksum = brt_hash(BRT_HASH_START, entry, *size);
    return memcmp(entry + *size, key, key_size) == 0 &&
           memcmp(entry + *size + key_size, &checksum, sizeof checksum) == 0;
}

void *brt_cache_load(const brt_cache *cache, const char *key, size_t *size)
{
    char path[PATH_SIZE];
    find_path(path, cache, key, ENDING);
    int file = *cache->folder ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    char *entry = read_entry(cache, file, size);
    if (entry && is_intact(entry, size, key)) {
        futimens(file, NULL);
    } else {
        free(entry);
        entry = NULL;
    }
    close(file);
    return entry;
}

typedef struct listed {
    char name[NAME_SIZE];
    struct timespec used;
    size_t bytes;
} listed;

/* The folder may hold the user's files too. Drafts count, as a crash can leave one behind. */
static int is_ours(const struct dirent *file)
{
    const char *name = file->d_name;
    return strspn(name, "0123456789abcdef") == HASH_DIGITS && strlen(name) < NAME_SIZE &&
           strncmp(name + HASH_DIGITS, ENDING, strlen(ENDING)) == 0;
}

static int newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const listed *)left)->used, *b = &((const listed *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec > b->tv_sec ? -1 : 1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Returns how many it listed. */
static size_t list_entries(DIR *folder, listed **entries)
{
    size_t count = 0, room = 0;
    for (const struct dirent *file; (file = readdir(folder)) != NULL;) {
        struct stat status;
        if (!is_ours(file) || fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        if (count == room) {
            room = 2 * room + 64;
            listed *grown = realloc(*entries, room * sizeof *grown);
            if (!grown)
                break;
            *entries = grown;
        }
        listed *entry = &(*entries)[count++];
        memcpy(entry->name, file->d_name, strlen(file->d_name) + 1);
        entry->used = status.st_mtim;
        entry->bytes = brt_round_up(brt_max((size_t)status.st_size, 1), DISK_BLOCK);
    }
    return count;
}

static void trim(const brt_cache *cache)
{
    DIR *folder = opendir(cache->folder);
    if (!folder)
        return;
    listed *entries = NULL;
    size_t count = list_entries(folder, &entries), kept_bytes = 0;
    if (count > 0)
        qsort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].bytes <= cache->most_bytes - kept_bytes)
            kept_bytes += entries[i].bytes;
        else
            unlinkat(dirfd(folder), entries[i].name, 0);
    }
    free(entries);
    closedir(folder);
}

static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Writing past the process's limit on files would raise SIGXFSZ. */
static bool may_write(const brt_cache *cache, size_t bytes)
{
    struct rlimit limit;
    return *cache->folder && bytes <= cache->most_bytes && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           bytes <= limit.rlim_cur;
}

static bool write_all(int file, const void *data, size_t size)
{
    return write(file, data, size) == (ssize_t)size;
}

bool brt_cache_is_writable(const brt_cache *cache)
{
    if (!may_write(cache, 1))
        return false;
    char path[PATH_SIZE];
    find_path(path, cache, "", ENDING);
    make_folders_above(path);
    return access(cache->folder, W_OK | X_OK) == 0;
}

void brt_cache_store(const brt_cache *cache, const char *key, const void *value, size_t size)
{
    size_t key_size = strlen(key) + 1;
    uint64_t checksum = brt_hash(BRT_HASH_START, value, size);
    if (!may_write(cache, size + key_size + sizeof checksum))
        return;
    char path[PATH_SIZE], draft[PATH_SIZE];
    find_path(path, cache, key, ENDING);
    find_path(draft, cache, key, ENDING DRAFT_ENDING);
    make_folders_above(path);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    bool written = write_all(file, value, size) && write_all(file, key, key_size) &&
                   write_all(file, &checksum, sizeof checksum);
    if (close(file) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
    trim(cache);
}
