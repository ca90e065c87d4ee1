#include "wire/packing.h"

#include <assert.h>
#include <string.h>
#include <zstd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "wire/members.h"
#include "wire/messages.h"

enum {
    BLOCK_BITS = 16,
    BLOCK_BYTES = 1 << BLOCK_BITS,
    LEAST_PAGE_BITS = 10,
    LEAST_BYTES_TO_HASH = 32 * 1024,
    HASHED_BYTES_A_STEP = 1 << 20,
    LEVEL = 3,
};

_Static_assert(LS_MAX_CONTENT_BYTES <= LS_MAX_PAGES * BLOCK_BYTES, "a page fits in a block");

static uint64_t count_pages(uint64_t size, uint32_t page_bits)
{
    return (size + (UINT64_C(1) << page_bits) - 1) >> page_bits;
}

static void want_all(ls_pages *pages, size_t size, uint32_t page_bits)
{
    *pages = (ls_pages){size, page_bits, (uint32_t)count_pages(size, page_bits)};
    memset(pages->wanted, 0xff, sizeof pages->wanted);
}

typedef struct span {
    size_t at, size;
} span;

static span span_of(const ls_pages *pages, uint32_t page)
{
    size_t at = (size_t)page << pages->page_bits;
    return (span){at, LS_MIN((size_t)1 << pages->page_bits, pages->size - at)};
}

/* Moves on to the next page that is wanted, and gives whether there is one. */
static bool skip_unwanted(ls_pages *pages)
{
    while (pages->next < pages->count && !(pages->wanted[pages->next / 8] >> pages->next % 8 & 1))
        pages->next++;
    return pages->next < pages->count;
}

static uint64_t hash_of(const uint8_t *body, span page)
{
    return ls_hash((ls_bytes){body + page.at, page.size}, 0);
}

void ls_packer_start(ls_packer *packer, ls_buffer *head, ls_bytes body, bool with_hashes)
{
    *packer = (ls_packer){.body = body, .head = *head};
    *head = (ls_buffer){0};
    packer->with_hashes = with_hashes && body.size >= LEAST_BYTES_TO_HASH;
    uint32_t page_bits = LEAST_PAGE_BITS;
    while (count_pages(body.size, page_bits) > LS_MAX_PAGES)
        page_bits++;
    assert(page_bits <= BLOCK_BITS);
    want_all(&packer->pages, body.size, page_bits);
}

void ls_packer_free(ls_packer *packer)
{
    ls_buffer_free(&packer->head);
    ls_buffer_free(&packer->hashes);
}

static void hash_and_offer(ls_packer *packer, ls_buffer *message)
{
    ls_pages *pages = &packer->pages;
    for (size_t hashed = 0; packer->with_hashes && pages->next < pages->count; pages->next++) {
        if (hashed >= HASHED_BYTES_A_STEP)
            return;
        span page = span_of(pages, pages->next);
        ls_write_u64(&packer->hashes, hash_of(packer->body.data, page));
        hashed += page.size;
    }
    pages->next = 0;
    ls_write_u8(message, LS_MESSAGE_OFFER);
    ls_write_blob(message, ls_buffer_bytes(&packer->head));
    ls_write_varint(message, pages->size);
    ls_write_u8(message, (uint8_t)pages->page_bits);
    ls_write_blob(message, ls_buffer_bytes(&packer->hashes));
    packer->state = packer->with_hashes ? LS_PACKER_OFFERED : LS_PACKER_PACKING;
}

static void pack_block(ls_packer *packer, ls_buffer *message)
{
    ls_pages *pages = &packer->pages;
    ls_buffer block = {0};
    while (block.size < BLOCK_BYTES && skip_unwanted(pages)) {
        span page = span_of(pages, pages->next++);
        ls_write(&block, packer->body.data + page.at, page.size);
    }
    ls_write_u8(message, LS_MESSAGE_BLOCK);
    size_t room = ZSTD_compressBound(block.size);
    size_t size =
        ZSTD_compress(ls_buffer_extend(message, room), room, block.data, block.size, LEVEL);
    if (ZSTD_isError(size))
        abort(); /* with that much room, only for want of memory */
    message->size -= room - size;
    ls_buffer_free(&block);
    if (!skip_unwanted(pages))
        packer->state = LS_PACKER_DONE;
}

void ls_packer_step(ls_packer *packer, ls_buffer *message)
{
    (packer->state == LS_PACKER_HASHING ? hash_and_offer : pack_block)(packer, message);
}

bool ls_packer_take_want(ls_packer *packer, ls_reader *in)
{
    ls_bytes bits = ls_read_blob(in);
    if (!ls_members_skip(in) || packer->state != LS_PACKER_OFFERED ||
        bits.size != (packer->pages.count + 7) / 8)
        return false;
    memcpy(packer->pages.wanted, bits.data, bits.size);
    packer->state = skip_unwanted(&packer->pages) ? LS_PACKER_PACKING : LS_PACKER_DONE;
    return true;
}

bool ls_unpacker_take_offer(ls_unpacker *unpacker, ls_reader *in, size_t limit)
{
    ls_bytes head = ls_read_blob(in);
    size_t size = ls_read_upto(in, LS_MAX_PAGES * BLOCK_BYTES);
    uint32_t page_bits = ls_read_upto(in, BLOCK_BITS);
    ls_bytes hashes = ls_read_blob(in);
    uint64_t count = count_pages(size, page_bits);
    if (!ls_members_skip(in) || head.size == 0 || head.size > LS_MAX_HEAD_BYTES || size == 0 ||
        head.size + size > limit || count > LS_MAX_PAGES ||
        (hashes.size != 0 && hashes.size != count * sizeof(uint64_t)))
        return false;

    size_t total = head.size + size;
    *unpacker = (ls_unpacker){{ls_alloc(total, 1), total, total}, head.size, size};
    memcpy(unpacker->whole.data, head.data, head.size);
    want_all(&unpacker->pages, size, page_bits);
    ls_write(&unpacker->hashes, hashes.data, hashes.size);
    return true;
}

void ls_unpacker_answer(ls_unpacker *unpacker, const ls_bytes *bases, size_t count, ls_buffer *want)
{
    ls_pages *pages = &unpacker->pages;
    ls_reader hashes = ls_reader_of(ls_buffer_bytes(&unpacker->hashes));
    for (uint32_t number = 0; number < pages->count; number++) {
        span page = span_of(pages, number);
        uint64_t hash = ls_read_u64(&hashes);
        for (const ls_bytes *base = bases; base < bases + count; base++) {
            if (base->size < page.at + page.size || hash_of(base->data, page) != hash)
                continue;
            memcpy(unpacker->whole.data + unpacker->head_size + page.at, base->data + page.at,
                   page.size);
            pages->wanted[number / 8] &= (uint8_t) ~(1 << number % 8);
            unpacker->missing -= page.size;
            break;
        }
    }
    ls_buffer_free(&unpacker->hashes);
    ls_write_u8(want, LS_MESSAGE_WANT);
    ls_write_blob(want, (ls_bytes){pages->wanted, (pages->count + 7) / 8});
}

bool ls_unpacker_take_block(ls_unpacker *unpacker, ls_reader *in)
{
    ls_pages *pages = &unpacker->pages;
    size_t size = LS_MIN(unpacker->missing, (size_t)BLOCK_BYTES);
    uint8_t *block = ls_alloc(size, 1);
    bool good = size > 0 && ZSTD_decompress(block, size, in->at, in->left) == size;
    for (size_t at = 0; good && at < size && skip_unwanted(pages);) {
        span page = span_of(pages, pages->next++);
        memcpy(unpacker->whole.data + unpacker->head_size + page.at, block + at, page.size);
        at += page.size;
        unpacker->missing -= page.size;
    }
    free(block);
    return good;
}

void ls_unpacker_free(ls_unpacker *unpacker)
{
    ls_buffer_free(&unpacker->whole);
    ls_buffer_free(&unpacker->hashes);
    *unpacker = (ls_unpacker){0};
}
