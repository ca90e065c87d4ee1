#include "admin/members.h"

#include "base/json.h"

void ls_get_members(const ls_api_call *call)
{
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_json_array(&json, "members");
    ls_json_end_array(&json);
    ls_api_answer(call->request, 200, &json);
}
