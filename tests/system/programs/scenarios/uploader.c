// SPDX-License-Identifier: MIT
/*
 * A crash. It sends the messages of a spool folder, each a few lines of "Name: value", and deletes
 * them. It trusts each line to have its colon, which that of a message cut short does not.
 *
 * usage: uploader FOLDER
 */
#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define noinline __attribute__((noinline))

struct message {
	char text[1024];
	size_t len;
};

static noinline const char *parse_header(char *line)
{
	char *colon = strchr(line, ':');

	*colon = '\0';
	return colon + 1 + strspn(colon + 1, " ");
}

static noinline void read_message(struct message *message, FILE *file)
{
	char line[128];

	while (message->len + sizeof(line) < sizeof(message->text) &&
	       fgets(line, sizeof(line), file)) {
		const char *value = parse_header(line);

		message->len += sprintf(message->text + message->len, "%s=%s", line, value);
	}
}

static noinline void upload(const char *path)
{
	struct message message = { .len = 0 };
	FILE *file = fopen(path, "r");

	if (!file)
		return;
	read_message(&message, file);
	fclose(file);
	if (write(STDOUT_FILENO, message.text, message.len) >= 0)
		unlink(path);
}

int main(int argc, char **argv)
{
	if (chdir(argv[argc - 1]))
		err(1, "%s", argv[argc - 1]);
	for (;; sleep(10)) {
		glob_t spool;

		if (glob("*", 0, NULL, &spool))
			continue;
		for (size_t i = 0; i < spool.gl_pathc; i++)
			upload(spool.gl_pathv[i]);
		globfree(&spool);
	}
}
