#include "plan/canonical.h"

#include "base/param.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define HASH_COMMENT " # contents "

csw_hex csw_id_format(uint64_t id) {
    csw_hex hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64, id);
    return hex;
}

void csw_file_hashes_free(csw_file_hashes *files) {
    csw_index_free(&files->paths);
    free(files->hashes);
    files->hashes = NULL;
}

static csw_status hash_file(csw_file_hashes *files, const csw_setting *setting, const char *path,
                            uint64_t *hash, csw_error *error) {
    const uint64_t name = XXH3_64bits(path, strlen(path));
    const int known = csw_index_find(&files->paths, name), row = (int)files->paths.count;
    if (known >= 0) {
        *hash = files->hashes[known];
        return CSW_OK;
    }
    struct stat about;
    const bool special = stat(path, &about) == 0 && !S_ISREG(about.st_mode);
    FILE *file = special ? NULL : fopen(path, "rb");
    char chunk[1 << 16];
    *hash = 0;
    while (file && !feof(file) && !ferror(file))
        *hash = XXH3_64bits_withSeed(chunk, fread(chunk, 1, sizeof chunk, file), *hash);
    const bool failed = !file || ferror(file);
    if (failed)
        csw_error_set(error, setting->line, "cannot read %s: %s", path,
                      special ? "it is not an ordinary file" : strerror(errno));
    if (file)
        fclose(file);
    if (failed)
        return CSW_BAD_INPUT;
    files->hashes = csw_resize(files->hashes, row + 1, sizeof *files->hashes);
    files->hashes[csw_index_add(&files->paths, name, row)] = *hash;
    return CSW_OK;
}

static void add_quoted(csw_buffer *text, const char *value) {
    csw_buffer_add(text, "\"");
    for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
        char escape[8];
        if (*c < ' ' || *c == 0x7f)
            snprintf(escape, sizeof escape, "\\x%02x", *c);
        else
            snprintf(escape, sizeof escape, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
        csw_buffer_add(text, escape);
    }
    csw_buffer_add(text, "\"");
}

static void add_value(csw_buffer *text, const csw_setting *setting) {
    const csw_param *param = setting->param;
    const bool quoted = param && (param->kind == CSW_TEXT || param->kind == CSW_FILE);
    const bool matrix = param && param->shape == CSW_MATRIX;
    const bool word =
        setting->count == 1 && !quoted && !(setting->numbers && isfinite(*setting->numbers));
    const bool list = !word && (matrix || (param && param->shape == CSW_LIST));
    csw_buffer_add(text, !list ? "" : matrix ? "[[" : "[");
    for (int i = 0; i < setting->count; i++) {
        if (i)
            csw_buffer_add(text, setting->columns && i % setting->columns == 0 ? "], [" : ", ");
        if (quoted)
            add_quoted(text, setting->items[i]);
        else if (setting->numbers && !isnan(setting->numbers[i]))
            csw_buffer_add(text, csw_number_format(setting->numbers[i]).text);
        else
            csw_buffer_add(text, setting->items[i]);
    }
    csw_buffer_add(text, !list ? "" : matrix ? "]]" : "]");
}

/* A section's name comes first. */
static int by_key(const void *a, const void *b) {
    const char *keys[] = {strchr(((const csw_setting *)a)->key, '.'),
                          strchr(((const csw_setting *)b)->key, '.')};
    for (int i = 0; i < 2; i++)
        if (strcmp(keys[i], ".name") == 0)
            keys[i] = "";
    return strcmp(keys[0], keys[1]);
}

static uint64_t mix(uint64_t id, const char *text) {
    return XXH3_64bits_withSeed(text, strlen(text) + 1, id);
}

csw_status csw_canonical_write(const csw_config *config, const char *section,
                               csw_file_hashes *files, uint64_t table, csw_buffer *text,
                               uint64_t *id, csw_error *error) {
    const size_t prefix = strlen(section);
    csw_setting *sorted = CSW_NEW(config->arena, csw_setting, config->count);
    int count = 0;
    for (const csw_setting *s = config->settings; s < config->settings + config->count; s++)
        if (!s->unused && strncmp(s->key, section, prefix) == 0 && s->key[prefix] == '.')
            sorted[count++] = *s;
    qsort(sorted, count, sizeof *sorted, by_key);
    if (count) {
        csw_buffer_add(text, section);
        csw_buffer_add(text, ":\n");
    }
    for (int i = 0; i < count; i++) {
        const csw_setting *setting = &sorted[i];
        const char *name = setting->key + prefix + 1, *dot = strchr(name, '.');
        if (dot && (!i || strncmp(sorted[i - 1].key, setting->key, dot + 1 - setting->key) != 0)) {
            csw_buffer_add(text, "  ");
            csw_buffer_write(text, name, dot - name);
            csw_buffer_add(text, ":\n");
        }
        csw_buffer_add(text, dot ? "    " : "  ");
        csw_buffer_add(text, dot ? dot + 1 : name);
        csw_buffer_add(text, ": ");
        size_t identity = text->size;
        add_value(text, setting);
        if (setting->param && setting->param->kind == CSW_FILE) {
            uint64_t hash = table;
            if (!table)
                CSW_TRY(hash_file(files, setting, setting->items[0], &hash, error));
            csw_buffer_add(text, HASH_COMMENT);
            identity = text->size;
            csw_buffer_add(text, csw_id_format(hash).text);
        }
        *id = mix(mix(*id, setting->key), text->text + identity);
        csw_buffer_add(text, "\n");
    }
    return CSW_OK;
}

/* Takes the quotes off a value, in place, and gives the hash that follows it or NULL. */
static const char *unquote(char *value) {
    char *out = value;
    bool inside = false;
    for (const char *in = value; *in; in++) {
        if (!inside && strncmp(in, HASH_COMMENT, strlen(HASH_COMMENT)) == 0) {
            *out = '\0';
            return in + strlen(HASH_COMMENT);
        }
        if (*in == '"')
            inside = !inside;
        else
            *out++ = *in == '\\' && (in[1] == '"' || in[1] == '\\') ? *++in : *in;
    }
    *out = '\0';
    return NULL;
}

void csw_canonical_read(const char *text, csw_setting_visitor *visit, void *context) {
    csw_buffer lines = {0}, key = {0};
    size_t parents[3] = {0}; /* the length of the key so far, at each level of indentation */
    csw_buffer_add(&lines, text);
    char *rest;
    for (char *line = strtok_r(lines.text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const size_t level = strspn(line, " ") / 2;
        char *colon = strchr(line, ':');
        if (!colon || level > 2 || parents[level] > key.size)
            continue;
        key.size = parents[level];
        csw_buffer_write(&key, line + 2 * level, colon - line - 2 * level);
        if (colon[1]) {
            const char *hash = unquote(colon + 2);
            visit(context, key.text, colon + 2);
            csw_buffer_add(&key, "_hash");
            if (hash)
                visit(context, key.text, hash);
        } else if (level < 2) {
            csw_buffer_add(&key, ".");
            parents[level + 1] = key.size;
        }
    }
    free(lines.text);
    free(key.text);
}
