/* Many creatures on one tree with trivial leaves, which leaves the cost of the tree itself. */
#include "builtin/sim/brain/tree.h"

#include "base/memory.h"
#include "bench/bench.h"
#include "builtin/content/brain/trees.h"

enum { CREATURES = 1000, TICKS = 1000 };

#define LEAF(script) "{\"type\": \"leaf\", \"script\": \"" script "\"}"
#define NODE(type, children) "{\"type\": \"" type "\", \"children\": [" children "]}"

/* Flee, fight or patrol, in 12 nodes. Most ticks ask every condition, and many halt a branch. */
// clang-format off
static const char tree_json[] =
    NODE("reactive_selector",
        NODE("reactive_sequence", LEAF("FFFFFFFFFFFFFFSS") "," LEAF("R")) ","
        NODE("reactive_sequence", LEAF("FFSSSSS") ","
            NODE("reactive_selector",
                NODE("sequence", LEAF("FFS") "," LEAF("RS")) ","
                LEAF("R"))) ","
        LEAF("RRRRS"));
// clang-format on

static double time_ticks(const ls_pack *pack, const ls_tree_def *tree)
{
    uint32_t *memory = ls_alloc((size_t)CREATURES * (size_t)tree->words, sizeof *memory);
    ls_tree_run run = {pack->tree_node + tree->nodes.first, pack->operand};
    double start = ls_bench_cpu_seconds();
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        for (uint32_t creature = 0; creature < CREATURES; creature++) {
            run.memory = memory + (size_t)creature * (size_t)tree->words;
            run.frame = tick + creature;
            ls_tree_tick(&run);
        }
    }
    double seconds = ls_bench_cpu_seconds() - start;
    free(memory);
    return seconds;
}

bool ls_bench_tree(ls_bench *bench, ls_error *error)
{
    ls_faults faults = {0};
    ls_compiler compiler;
    ls_compiler_open(&compiler, NULL, &faults);
    const ls_node *root =
        ls_keep(&compiler, ls_document_parse("bench", ls_bytes_of_text(tree_json), &faults));
    ls_tree_def tree = ls_compile_tree(&compiler, "bench", root, LS_TO_TRACE);
    bool sound = faults.errors == 0;
    if (sound) {
        size_t pages = (size_t)(tree.words + LS_PAGE_WORDS - 1) / LS_PAGE_WORDS;
        ls_bench_report(bench, "nodes", tree.nodes.count, "in the tree");
        ls_bench_report(bench, "ticks", CREATURES * TICKS,
                        "in all, to divide a count of instructions by");
        ls_bench_report(bench, "tick_ns",
                        time_ticks(&compiler.pack, &tree) * 1e9 / (CREATURES * TICKS),
                        "for one creature");
        ls_bench_report(bench, "creature_bytes",
                        (double)(pages * sizeof(ls_tree_page) + sizeof(ls_brain_state)),
                        "the tree's memory and all the rest of a mind");
    }
    ls_compiler_close(&compiler);
    ls_faults_free(&faults);
    return sound || LS_FAIL(error, "the tree did not compile");
}
