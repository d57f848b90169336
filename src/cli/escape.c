#include "cli/escape.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static void escape_csv(csw_buffer *out, const char *text) {
    double number;
    const char first = text[strspn(text, " ")];
    /* A spreadsheet would run it as a formula. */
    const bool active = first && strchr("=+-@\t\r", first) && !csw_number_parse(text, &number);
    const bool quoted = strpbrk(text, ",;\t\"\r\n") != NULL;
    csw_buffer_add(out, quoted ? "\"" : "");
    csw_buffer_add(out, active ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        csw_buffer_write(out, text, quote + 1 - text);
        csw_buffer_add(out, "\"");
    }
    csw_buffer_add(out, text);
    csw_buffer_add(out, quoted ? "\"" : "");
}

/* NULL where the character stands for itself. Braces keep [ and * from a preceding \\. */
static const char *latex_for(const char *c) {
    static const char special[] = "\\~^<>|[]*`#$%&_{}";
    static const char *const written[] = {"\\textbackslash{}",
                                          "\\textasciitilde{}",
                                          "\\textasciicircum{}",
                                          "\\textless{}",
                                          "\\textgreater{}",
                                          "\\textbar{}",
                                          "{[}",
                                          "{]}",
                                          "{*}",
                                          "{`}",
                                          "\\#",
                                          "\\$",
                                          "\\%",
                                          "\\&",
                                          "\\_",
                                          "\\{",
                                          "\\}"};
    const char *found = strchr(special, *c);
    return found ? written[found - special] : c[0] == '-' && c[1] == '-' ? "-{}" : NULL;
}

static bool markdown_active(const char *text, const char *c) {
    if (*c == '_') /* inside a word, it is no emphasis */
        return c == text || !isalnum((unsigned char)c[-1]) || !isalnum((unsigned char)c[1]);
    return strchr("\\`*[]|$~#", *c) != NULL;
}

void csw_escape(csw_buffer *out, csw_format format, const char *text) {
    csw_buffer_add(out, "");
    if (format == CSW_FORMAT_CSV) {
        escape_csv(out, text);
        return;
    }
    for (const char *c = text; *c; c++) {
        const char *instead = NULL;
        if (iscntrl((unsigned char)*c))
            instead = " ";
        else if (format == CSW_FORMAT_LATEX)
            instead = latex_for(c);
        else if (format == CSW_FORMAT_MARKDOWN)
            instead = *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : *c == '&' ? "&amp;" : NULL;
        if (!instead && format == CSW_FORMAT_MARKDOWN && markdown_active(text, c))
            csw_buffer_add(out, "\\");
        csw_buffer_write(out, instead ? instead : c, instead ? strlen(instead) : 1);
    }
}
