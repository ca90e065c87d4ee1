#include "net/certificate.h"

#include <gnutls/gnutls.h>

#include "base/file.h"
#include "base/memory.h"

enum { MAX_FILE_BYTES = 1 << 20 };

struct ls_certificate {
    gnutls_certificate_credentials_t credentials;
    uint32_t references;
};

static ls_certificate *parse(const ls_buffer *chain, const ls_buffer *key, int *code)
{
    gnutls_certificate_credentials_t credentials;
    *code = gnutls_certificate_allocate_credentials(&credentials);
    if (*code < 0)
        return NULL;
    *code = gnutls_certificate_set_x509_key_mem(
        credentials, &(gnutls_datum_t){chain->data, (unsigned)chain->size},
        &(gnutls_datum_t){key->data, (unsigned)key->size}, GNUTLS_X509_FMT_PEM);
    if (*code < 0) {
        gnutls_certificate_free_credentials(credentials);
        return NULL;
    }
    ls_certificate *certificate = ls_alloc(1, sizeof *certificate);
    *certificate = (ls_certificate){credentials, 1};
    return certificate;
}

ls_certificate *ls_certificate_read(const char *chain_path, const char *key_path, ls_error *error)
{
    ls_certificate *certificate = NULL;
    ls_buffer chain = {0}, key = {0};
    if (ls_file_read(chain_path, MAX_FILE_BYTES, &chain, error) &&
        ls_file_read(key_path, MAX_FILE_BYTES, &key, error)) {
        int code;
        certificate = parse(&chain, &key, &code);
        if (!certificate)
            ls_error_set(error,
                         "%s and %s must be a certificate and its unencrypted key, as PEM: %s",
                         chain_path, key_path, gnutls_strerror(code));
    }
    ls_buffer_free(&chain);
    ls_buffer_free(&key);
    return certificate;
}

ls_certificate *ls_certificate_retain(ls_certificate *certificate)
{
    if (certificate)
        certificate->references++;
    return certificate;
}

void ls_certificate_release(ls_certificate *certificate)
{
    if (!certificate || --certificate->references > 0)
        return;
    gnutls_certificate_free_credentials(certificate->credentials);
    free(certificate);
}

void ls_certificate_present(const ls_certificate *certificate, gnutls_session_t session)
{
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, certificate->credentials);
}
