/* A request's JSON body, read as content is: straight through, with every fault reported at once.
 */
#pragma once

#include "document/values.h"
#include "net/http_server.h"

/* It must not move. */
typedef struct ls_body {
    ls_faults faults;
    ls_document *document;
    ls_object object; /* for ls_get and ls_require */
} ls_body;

void ls_body_open(ls_body *body, const ls_http_request *request);

/* Copies plain text that is not empty and fits. An absent value leaves `text` as it was. */
void ls_body_text(const ls_node *node, char *text, size_t capacity);

/* The same, for a string that is the game's to read: it may be empty, and hold any character. */
void ls_body_data(const ls_node *node, const char *what, char *text, size_t capacity);

/* Frees the body. If it had faults, unknown keys among them, answers 400 and gives false. */
bool ls_body_close(ls_body *body, ls_http_request *request);
