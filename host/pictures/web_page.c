// SPDX-License-Identifier: MIT
#include "host/pictures/web_page.h"

#include <glib.h>
#include <string.h>

#include "host/session/provenance.h"
#include "host/session/units.h"
#include "host/symbols/frame.h"

WEB_FILE(page_css, "page.css");
WEB_FILE(page_js, "page.js");

#define POLICY		      "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
#define REPLACEMENT_CHARACTER 0xfffd

void page_put_text(FILE *out, const char *text, size_t length)
{
	for (; *text && length--; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		/* XML has no way at all to write these two. */
		if (c == 0xfffe || c == 0xffff)
			c = REPLACEMENT_CHARACTER;
		if (c > '~' || strchr("<>&\"'", (int)c))
			fprintf(out, "&#%u;", c);
		else
			fputc((int)c, out);
	}
}

size_t page_text_size(const char *text)
{
	size_t size = 0;

	for (; *text; text++)
		size += (u8)*text > '~' || strchr("<>&\"'\\", *text) ? strlen("\\u0000") : 1;
	return size;
}

json_t *page_string(const char *text)
{
	return json_string(printable(text, strlen(text)));
}

static json_t *strings_of(const GPtrArray *texts)
{
	json_t *list = json_array();

	for (guint i = 0; i < texts->len; i++)
		json_array_append_new(list, json_string(texts->pdata[i]));
	return list;
}

json_t *page_data_new(const char *title)
{
	const struct provenance *provenance = provenance_get();
	json_t *notes = strings_of(provenance->notes);

	if (provenance->nr_left_out)
		json_array_append_new(
			notes, json_sprintf("and %s",
					    as_count(provenance->nr_left_out, "more note").text));
	return json_pack("{so so so}", "title", page_string(title), "filters",
			 strings_of(provenance->filters), "notes", notes);
}

/* These characters occur only in strings, where an escape keeps them from ending the script. */
static int put_json(const char *text, size_t size, void *out)
{
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '<' || text[i] == '>' || text[i] == '&')
			fprintf(out, "\\u%04x", text[i]);
		else
			putc_unlocked(text[i], out);
	}
	return 0;
}

static void put_head(FILE *out, const struct page *page, const json_t *data)
{
	fputs("<title>", out);
	page_put_text(out, json_string_value(json_object_get(data, "title")), SIZE_MAX);
	fprintf(out, "</title>\n<style>\n%s%s</style>\n", page_css, page->style);
}

static void put_scripts(FILE *out, const struct page *page, const json_t *data)
{
	fputs("<script id=\"data\" type=\"application/json\">", out);
	json_dump_callback(data, put_json, out,
			   JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	fprintf(out, "</script>\n<script>//<![CDATA[\n%s", page_js);
	for (const char *const *script = page->scripts; *script; script++)
		fputs(*script, out);
	fputs("//]]></script>\n", out);
}

void page_write_html(FILE *out, const struct page *page, const json_t *data)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n",
	      out);
	put_head(out, page, data);
	fprintf(out, "</head>\n<body>\n%s", page->body);
	put_scripts(out, page, data);
	fputs("</body>\n</html>\n", out);
}

void page_begin_svg(FILE *out, const struct page *page, const json_t *data, int width, int height)
{
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n",
		width, height, width, height);
	put_head(out, page, data);
	fputs("<g id=\"still\">\n", out);
}

void page_end_svg(FILE *out, const struct page *page, const json_t *data)
{
	fprintf(out,
		"</g>\n<foreignObject id=\"live\" width=\"100%%\" height=\"100%%\" display=\"none\">\n"
		"<body xmlns=\"http://www.w3.org/1999/xhtml\">\n%s</body>\n</foreignObject>\n",
		page->body);
	put_scripts(out, page, data);
	fputs("</svg>\n", out);
}
