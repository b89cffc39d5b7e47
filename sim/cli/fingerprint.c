#include "sim/cli/fingerprint.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "sim/cli/options/borrowed.h"

/* The notes hold the linker's hash of the whole program, which is listed first. */
static int hash_notes(struct dl_phdr_info *program, size_t size, void *context)
{
    uint64_t *const hash = context;

    (void)size;
    for (size_t index = 0; index < program->dlpi_phnum; index++) {
        const ElfW(Phdr) *const segment = &program->dlpi_phdr[index];

        if (segment->p_type == PT_NOTE) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
            const void *const notes = (const void *)(program->dlpi_addr + segment->p_vaddr);

            *hash = XXH64(notes, segment->p_memsz, *hash);
        }
    }
    return 1;
}

static uint64_t fingerprint_of_build(void)
{
    uint64_t hash = 0;

    dl_iterate_phdr(hash_notes, &hash);
    return hash;
}

static bool is_regular_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool word_names_file(const char *word, char path[PATH_MAX])
{
    const char *const equals = strncmp(word, "--", 2) == 0 ? strchr(word, '=') : NULL;

    snprintf(path, PATH_MAX, "%s", equals ? equals + 1 : word);
    if (!is_regular_file(path) && strrchr(path, ':')) {
        *strrchr(path, ':') = '\0';
    }
    return is_regular_file(path);
}

uint64_t fingerprint_add_file(uint64_t fingerprint, const char *word)
{
    char path[PATH_MAX];
    char bytes[BUFSIZ];
    const int file = word_names_file(word, path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (file >= 0) {
        for (ssize_t count = 0; (count = read(file, bytes, sizeof bytes)) > 0;) {
            fingerprint = XXH64(bytes, (size_t)count, fingerprint);
        }
        close(file);
    }
    return fingerprint;
}

static bool may_name_input(const char *previous, const char *word)
{
    static const char *const options[] = {"algorithm", "firmware", "plugin", "profile", "topology"};

    for (size_t index = 0; index < ARRAY_LENGTH(options); index++) {
        if (word_is_option(previous, options[index], "") ||
            word_is_option(word, options[index], "=")) {
            return true;
        }
    }
    return false;
}

uint64_t fingerprint_of_words(char *const *words, size_t count)
{
    uint64_t fingerprint = fingerprint_of_build();

    for (size_t index = 0; index < count; index++) {
        fingerprint = XXH64(words[index], strlen(words[index]), fingerprint);
        if (may_name_input(index > 0 ? words[index - 1] : "", words[index])) {
            fingerprint = fingerprint_add_file(fingerprint, words[index]);
        }
    }
    return fingerprint;
}

uint64_t fingerprint_add_number(uint64_t fingerprint, uint64_t number)
{
    return XXH64(&number, sizeof number, fingerprint);
}
