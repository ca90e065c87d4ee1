#include "admin/body.h"

#include <string.h>

#include "wire/ticket.h"

enum { MAX_FAULTS_TOLD = 8 };

void ls_body_open(ls_body *body, const ls_http_request *request)
{
    *body = (ls_body){0};
    if (request->body.size == 0)
        ls_faults_add(&body->faults, LS_ERROR, "body", 0, "it is empty; send a JSON object");
    else
        body->document = ls_document_parse("body", request->body, &body->faults);
    const ls_node *root = body->document ? &body->document->root : NULL;
    if (root && root->kind != LS_NODE_OBJECT) {
        ls_fault(root, "it must be a JSON object");
        root = NULL;
    }
    body->object = ls_object_of(root);
}

void ls_body_text(const ls_node *node, char *text, size_t capacity)
{
    const char *value = ls_as_text(node, NULL);
    if (!value)
        return;
    ls_error error;
    char start[49];
    ls_text_copy(start, sizeof start, value);
    if (ls_name_check("", value, capacity, &error))
        ls_text_copy(text, capacity, value);
    else
        ls_fault(node, "%s: '%s'%s", node->key, start, error.text);
}

void ls_body_data(const ls_node *node, const char *what, char *text, size_t capacity)
{
    if (!node)
        return;
    if (node->kind != LS_NODE_STRING)
        ls_fault(node, "%s must be a string; to give JSON, encode it as one", what);
    else if (strlen(node->text) >= capacity)
        ls_fault(node, "%s is too long: %zu bytes of UTF-8, and the limit is %zu", what,
                 strlen(node->text), capacity - 1);
    else
        ls_text_copy(text, capacity, node->text);
}

bool ls_body_close(ls_body *body, ls_http_request *request)
{
    ls_object_done(&body->object);
    bool valid = body->faults.errors == 0;
    if (!valid) {
        ls_buffer text = {0};
        for (size_t i = 0; i < body->faults.count && i < MAX_FAULTS_TOLD; i++)
            ls_print(&text, "%s%s", i > 0 ? ". " : "", body->faults.at[i].text);
        ls_http_fail(request, 400, "in the body: %s", ls_buffer_text(&text));
        ls_buffer_free(&text);
    }
    ls_document_free(body->document);
    ls_faults_free(&body->faults);
    return valid;
}
