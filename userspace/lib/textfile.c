// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <iconv.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "array.h"
#include "textfile.h"

#define FIRST_BUFFER_SIZE	65536
#define PATH_SHOWN		60

/* What word processors and web pages put in the place of plain characters. */
static const struct {
	const char *utf8;
	const char *plain;
} lookalikes[] = {
	{ "\r\n", "\n" },
	{ "\r", "\n" },
	{ "\ufeff", "" },	/* byte-order mark, also where files were joined */
	{ "\u200b", "" },	/* zero-width space */
	{ "\u00a0", " " },	/* no-break space */
	{ "\x1a", "" },		/* DOS end of file */
};

/* A long path loses its start, so that the cause still fits in the message. */
static const char *path_tail(const char *path)
{
	static char tail[PATH_SHOWN + sizeof("...")];
	size_t len = strlen(path);

	if (!strcmp(path, "-"))
		return "standard input";
	if (len <= PATH_SHOWN)
		return path;
	snprintf(tail, sizeof(tail), "...%s", path + len - PATH_SHOWN);
	return tail;
}

/* @text has room for twice @len. Returns how much of that is used, or -1. */
static ssize_t convert(iconv_t converter, const void *bytes, size_t len, char *text)
{
	char *from = (char *)bytes, *to = text;
	size_t room = 2 * len;

	return iconv(converter, &from, &len, &to, &room) == (size_t)-1 ? -1 : to - text;
}

static int decode_utf16(const char *path, const char *encoding, const u8 *bytes, size_t *len,
			char *text, struct steward_error *error)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	ssize_t used;
	char *zeros;

	if (converter == (iconv_t)-1)
		return steward_fail(error, -EINVAL,
				    "%s is in UTF-16, for which glibc has no converter here; save it as UTF-8",
				    path_tail(path));
	used = convert(converter, bytes, *len, text);

	/* The converter's own buffer may hold a key. */
	zeros = allocated(calloc(3, *len));
	convert(converter, zeros, *len, zeros + *len);
	free(zeros);
	iconv_close(converter);

	if (used < 0)
		return steward_fail(error, -EINVAL, "%s is not valid UTF-16", path_tail(path));
	*len = used;
	return 0;
}

static size_t replace_lookalike(const char *from, char **to)
{
	size_t i, len;

	for (i = 0; i < ARRAY_SIZE(lookalikes); i++) {
		len = strlen(lookalikes[i].utf8);
		if (strncmp(from, lookalikes[i].utf8, len))
			continue;
		if (*lookalikes[i].plain)
			*(*to)++ = *lookalikes[i].plain;
		return len;
	}
	return 0;
}

static void make_plain(char *text)
{
	char *from = text, *to = text;
	size_t replaced;

	while (*from) {
		replaced = isprint((u8)*from) ? 0 : replace_lookalike(from, &to);
		if (replaced)
			from += replaced;
		else
			*to++ = *from++;
	}
	memset(to, 0, from - to);
}

int textfile_decode(const char *path, const u8 *bytes, size_t len, char **text,
		    struct steward_error *error)
{
	u16 mark = len >= 2 && len % 2 == 0 ? get_unaligned_be16(bytes) : 0;
	const char *utf16 = mark == 0xfeff ? "UTF-16BE" : mark == 0xfffe ? "UTF-16LE" : NULL;
	size_t size = (utf16 ? 2 * len : len) + 1;
	int err = 0;

	*text = allocated(calloc(1, size));
	if (utf16)
		err = decode_utf16(path, utf16, bytes, &len, *text, error);
	else
		memcpy(*text, bytes, len);
	if (!err && strlen(*text) != len)
		err = steward_fail(error, -EINVAL, "%s is not a text file: it has NUL bytes",
				   path_tail(path));
	if (err) {
		wipe_and_free(*text, size);
		*text = NULL;
		return err;
	}
	make_plain(*text);
	return 0;
}

static int read_whole(int fd, const char *path, size_t limit, char **text,
		      struct steward_error *error)
{
	size_t size = FIRST_BUFFER_SIZE, len = 0;
	u8 *bytes = allocated(malloc(size));
	ssize_t got = 0;
	int err;

	while (len <= limit && (got = read(fd, bytes + len, size - len)) > 0) {
		len += got;
		if (len == size) {
			size = min(2 * size, limit + FIRST_BUFFER_SIZE);
			bytes = move_and_wipe(bytes, len, size);
		}
	}
	if (got < 0)
		err = steward_fail(error, -EIO, "cannot read %s: %s", path_tail(path),
				   strerror(errno));
	else if (len > limit)
		err = steward_fail(error, -E2BIG, "%s is larger than the limit of %zu %s",
				   path_tail(path), limit >> 20 ?: limit,
				   limit >> 20 ? "MiB" : "bytes");
	else
		err = textfile_decode(path, bytes, len, text, error);
	wipe_and_free(bytes, len);
	return err;
}

static bool leads_nowhere(const char *path)
{
	struct stat link;
	char *parent;
	bool nowhere;

	if (!*path || !access(path, F_OK) || errno != ENOENT)
		return false;
	if (!lstat(path, &link))
		return true;
	parent = allocated(strdup(path));
	nowhere = strchr(path, '/') && leads_nowhere(dirname(parent));
	free(parent);
	return nowhere;
}

bool path_is_absent(const char *path)
{
	return access(path, F_OK) && errno == ENOENT && !leads_nowhere(path);
}

const char *path_strerror(const char *path, int err)
{
	return leads_nowhere(path) ? "a link in its path leads nowhere" : strerror(err);
}

int textfile_read(const char *path, size_t limit, char **text, struct steward_error *error)
{
	int fd, err;

	if (!strcmp(path, "-"))
		return read_whole(STDIN_FILENO, path, limit, text, error);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return steward_fail(error, -EIO, "cannot open %s: %s", path_tail(path),
				    path_strerror(path, errno));
	err = read_whole(fd, path, limit, text, error);
	close(fd);
	return err;
}

static char *trim(char *text)
{
	char *end;

	while (isspace((u8)*text))
		text++;
	end = text + strlen(text);
	while (end > text && isspace((u8)end[-1]))
		*--end = '\0';
	return text;
}

char *textfile_next_line(struct textfile *file)
{
	char *line;

	while ((line = strsep(&file->rest, "\n"))) {
		file->line++;
		line = trim(strsep(&line, "#"));
		if (*line)
			return line;
	}
	return NULL;
}

int textfile_blame(const struct textfile *file, int err, struct steward_error *error)
{
	struct steward_error cause = *error;

	if (!file->line)
		return steward_fail(error, err, "%s: %s", path_tail(file->path), cause.text);
	return steward_fail(error, err, "%s, line %u: %s", path_tail(file->path), file->line,
			    cause.text);
}

char *text_next_word(char **rest, const char *separators)
{
	char *word;

	do {
		word = strsep(rest, separators);
	} while (word && !*word);
	return word;
}

int text_c_number(const char *text, u64 *value)
{
	char *end;

	if (!text || !isdigit((u8)text[*text == '+']))
		return -EINVAL;
	errno = 0;
	*value = strtoull(text, &end, 0);
	return *end ? -EINVAL : -errno;
}

const char *text_value_of(const char *word, const char *name)
{
	size_t len = strlen(name);

	return !strncmp(word, name, len) && word[len] == '=' ? word + len + 1 : NULL;
}

char *text_unwrap(char *text)
{
	size_t len;

	text = trim(text);
	len = strlen(text);
	if (len < 2 || text[0] != text[len - 1] || !strchr("\"'", text[0]))
		return text;
	text[len - 1] = '\0';
	return trim(text + 1);
}
