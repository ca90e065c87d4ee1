#include "bench/scratch.h"

#include <stdlib.h>
#include <uv.h>

#include "bench/bench.h"
#include "builtin/content/compile.h"
#include "shipped.h"

static bool compile(const char *folder, ls_buffer *pack, double *seconds)
{
    ls_path shipped = ls_shipped_path("configs/content");
    ls_faults faults = {0};
    double start = ls_bench_cpu_seconds();
    bool compiled =
        ls_content_compile(&(ls_words){(const char *[]){shipped.text, folder}, 2}, pack, &faults);
    if (seconds)
        *seconds = ls_bench_cpu_seconds() - start;
    ls_faults_complain(&faults);
    ls_faults_free(&faults);
    return compiled;
}

bool ls_scratch_compile(const ls_scratch_file *files, ls_buffer *pack, double *seconds,
                        ls_error *error)
{
    char temporary[2048] = "/tmp", folder[2100], path[2200];
    uv_os_tmpdir(temporary, &(size_t){sizeof temporary});
    snprintf(folder, sizeof folder, "%s/lockstep-XXXXXX", temporary);
    if (!mkdtemp(folder))
        return LS_FAIL(error, "cannot make a folder in %.200s; set TMPDIR", temporary);
    bool written = true;
    for (const ls_scratch_file *one = files; one->name && written; one++) {
        snprintf(path, sizeof path, "%s/%s", folder, one->name);
        FILE *file = fopen(path, "w");
        if (file)
            one->write(file, one->context);
        written = file && fclose(file) == 0;
    }
    bool compiled = written && compile(folder, pack, seconds);
    for (const ls_scratch_file *one = files; one->name; one++) {
        snprintf(path, sizeof path, "%s/%s", folder, one->name);
        remove(path);
    }
    remove(folder);
    return compiled || LS_FAIL(error, "the content %s",
                               written ? "did not compile" : "cannot be written; set TMPDIR");
}
