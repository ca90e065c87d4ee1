/* A recording in words and as JSON. All that it holds is treated as a stranger's text. */
#pragma once

#include "replay/playback.h"

void ls_describe_recording(ls_buffer *out, const ls_recording *recording, size_t file_size);
/* The members of an object, which the caller opens and closes. */
void ls_describe_recording_json(ls_buffer *out, const ls_recording *recording, size_t file_size);

/* One line. */
void ls_describe_frame_json(ls_buffer *out, const ls_frame *frame);
