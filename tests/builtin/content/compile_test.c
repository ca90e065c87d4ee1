#include "base/hash.h"
#include "builtin/content/compile.h"
#include "builtin/sim/fixture.h"

static ls_digest digest_of(const char *name, const char *text)
{
    write_file(name, text);
    const char *faults = compile();
    ck_assert_str_eq(faults, "");
    remove_file(name);
    return ls_digest_of(compiled_pack());
}

TEST(the_shipped_content_has_no_fault_and_no_warning)
{
    ck_assert_str_eq(compile(), "");
    ck_assert_uint_gt(compiled_pack().size, 0);
}

#define KEYS                                                                                       \
    "id,note,name,model,idle_animation,hint_effect,level,in_combat,item,item_count,item_hint,"     \
    "angle,radius,visible_range,icon,"                                                             \
    "approach_cm,player_animation,animation,animation_delay_ms,used_animation,used_effect,reward," \
    "scene_drop,vanishes,vanish_effect,"                                                           \
    "vanish_seconds,dialogue,avg,cg,quest,monster,monster_radius,monster_seconds,monster_count,"   \
    "npc,npc_radius,npc_seconds,npc_count,"                                                        \
    "summon,summon_radius,summon_seconds,summon_count\n"
#define HEADERS                                                                                                                       \
    "交互物ID,备注,交互物名字,模型,初始待机动作,提示特效,等级,战斗状态可否交互,交互所需物品ID," \
    "交互所需物品数量,交互所需物品不足提示,"                                                                        \
    "交互角度,交互半径,交互物多远可见,交互物图标,交互动作的起始距离,交互时的玩家动作,"           \
    "交互时的交互物动作,交互时交互物动作延迟播放秒数,"                                                         \
    "交互后的待机动作,交互后的特效,交互后发放普通奖励,交互后发放掉落奖励,交互后是否消失,"      \
    "交互后的消失特效,交互后的消失时间,"                                                                              \
    "交互后发放普通对话,交互后发放AVG,交互后发放sequence,交互后发放任务,交互后召唤怪物的ID,"        \
    "交互后召唤怪物的刷新半径,"                                                                                           \
    "交互后召唤怪物的生存时间,交互后召唤怪物的数量,交互后召唤NPC的ID,交互后召唤NPC的刷新半径,"  \
    "交互后召唤NPC的生存时间,"                                                                                              \
    "交互后召唤NPC的数量,交互后召唤交互物的ID,交互后召唤交互物的刷新半径,"                              \
    "交互后召唤交互物的生存时间,交互后召唤交互物的数量\n"
#define FULL_ROW                                                                                     \
    "7,n,宝箱,m,i,h,3,是,3,2,缺,90,3,40,ic,120,open,lid_open,250,ua,ue,1,2,yes,ve,2.5,11,12,13," \
    "14,1000001,5,60,2,1000002,6,70,3,1001,7,80,4\n"

TEST(chinese_and_english_headers_give_the_same_pack_and_every_column_but_the_note_counts)
{
    ls_digest english = digest_of("interactables.csv", KEYS FULL_ROW),
              chinese = digest_of("interactables.csv", HEADERS FULL_ROW);
    ck_assert(ls_digest_equal(&english, &chinese));
    const char *cell = strchr(FULL_ROW, ',') + 1, *row = cell - 2;
    for (int column = 1; column < 42; column++) {
        const char *end = cell + strcspn(cell, ",\n");
        char table[2000];
        snprintf(table, sizeof table, KEYS "%.*s%s%s", (int)(cell - row), row,
                 column == 23 ? "no" : "", end);
        write_file("interactables.csv", table);
        compile(); /* may warn of the cells that depend on this one */
        ck_assert_uint_gt(compiled_pack().size, 0);
        ls_digest without = ls_digest_of(compiled_pack());
        ck_assert_msg(ls_digest_equal(&english, &without) == (column == 1), "column %d",
                      column + 1);
        cell = end + 1;
    }
}

static const char *const equal_tables[][4] = {
    {"interactables.json", "[{'id': 7}]", "interactables.csv",
     KEYS "7,,可交互的物品,,,,0,no,0,1,,180,2,30,,0,,,0,,,0,0,yes,,1,0,0,0,0,0,4,1800,1,0,4,1800,1,"
          "0,4,1800,1\n"},
    {"interactables.json", "[{'id': 7, 'monster': 'dummy', 'npc': 'hermit', 'summon': 7}]",
     "interactables.csv",
     KEYS "7,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,1000001,4,1800,1,1000002,4,1800,1,7,4,1800,1\n"},
    {"interactables.json",
     "[{'id': 9, 'radius': 1.5, 'model': 1001}, {'id': 10, 'item': 3, 'vanishes': false}]",
     "Interactables.CSV",
     "\xef\xbb\xbfThings\r\n Item "
     ";RADIUS;ID;model;vanishes\r\nint;float;int;int;bool\r\n3.0;;1.0E1;;否\r\n;1,5;9;1.001E3;"
     "\r\n"},
    {"interactables.json", "[{'id': 7, 'vanishes': false}]", "interactables.csv",
     "id,vanishes,vanish_effect,vanish_seconds\n7,n,0,1\n"},
    {"interactables.json", "[{'id': 7, 'angle': 0}]", "interactables.csv",
     "id,angle,model\n7,360,0\n"},
    {"interactables.json", "[{'id': 7, 'item': 1, 'reward': 2, 'summon': 7, 'npc': 1000002}]",
     "interactables.csv", "id,item,reward,scene_drop,summon,npc\n007,1E0,+2,00,007,1000002E+00\n"},
    {"drops.json", "[{'id': 70, 'item': 1, 'chance': 12.5}]", "drops.csv",
     "id;item;chance\n70;1;12,5 %\n"},
    {"drops.json", "[{'id': 70, 'item': 1}, {'id': 70, 'item': 2}, {'id': 71, 'item': 3}]",
     "drops.csv", "id,item,count,chance\n70,1,1,100\n71,3,,\n70.0,2,,\n"},
    {"templates.json",
     "{'a1': {'level': 2, 'health': {'max': 5}}, 'a2': {'extends': 'a1', 'health': {'score': 1}}}",
     "templates.json",
     "{'a2': {'health': {'score': 1, 'max': 5}, 'level': 2}, 'a1': {'health': {'max': 5}, 'level': "
     "2, 'note': 'x'}}"},
};

TEST_EACH(equal_content_has_the_same_hash_whatever_its_form, LS_COUNT(equal_tables))
{
    const char *const *pair = equal_tables[_i];
    ls_digest first = digest_of(pair[0], pair[1]), second = digest_of(pair[2], pair[3]),
              neither = digest_of("readme.txt", "");
    ck_assert(ls_digest_equal(&first, &second));
    ck_assert(!ls_digest_equal(&first, &neither));
}

TEST(a_later_folder_replaces_a_whole_definition_of_the_same_id)
{
    write_file("interactables.csv", "id,name,reward\n1001,Crate,2\n");
    write_file("drops.csv", "id,item\n2,6\n");
    write_file("templates.json", "{'hero': {'health': {'max': 33}}}");
    start("arena", 1);
    run("ci 1001");
    run("ci 1002");
    ck_assert_str_eq(text_at(run("sia 2"), "text"), "1001 Crate -\n1002 Flower flower");
    press(0, ROW(1));
    const cJSON *player = run("show player");
    ck_assert(number_at(player, "bag.6") == 1 && !json_at(player, "bag.1"));
    ck_assert_int_eq(number_at(player, "health"), 33);
}

static const char *const faults[][3] = {
    {"interactables.csv", "id,radius,approach_cm\n1,,200\n1007,2,350\n",
     "interactables.csv:3: column C: interactable 1007: approach_cm is 350, beyond its radius of 2 "
     "m; use "
     "200 or less"},
    {"interactables.csv", "id,approach_cm\n1,-1\n", ":2: column B: approach_cm is \"-1\""},
    {"interactables.csv", "id\n5\n6\n5.0\n",
     "interactables.csv:4: interactable id 5 is already used at"},
    {"interactables.csv", "id\n1000000\n",
     ":2: column A: id is 1000000, outside the interactables' range; use 1 to 999999"},
    {"interactables.csv", "id\n0\n", ":2: column A: id is \"0\""},
    {"interactables.csv",
     "id,name\n1,一二三四五六七八九十一二三四五六七八九😀\n2,"
     "一二三四五六七八九十一二三四五六七八九十一\n",
     ":3: column B: name has 21 characters; use at most 20"},
    {"interactables.csv", "id,item\n1,77\n", ":2: column B: item: unknown item '77'"},
    {"interactables.csv", "id,reward\n1,77\n", ":2: column B: reward: unknown drop '77'"},
    {"interactables.csv", "id,scene_drop\n1,77\n", ":2: column B: scene_drop: unknown drop '77'"},
    {"interactables.csv", "id,monster\n1,1001\n", ":2: column B: monster: unknown template '1001'"},
    {"interactables.csv", "id,npc\n1,hermet\n",
     ":2: column B: npc: unknown template 'hermet'; did you mean 'hermit'?"},
    {"interactables.csv", "id,summon\n1,1000001\n",
     ":2: column B: summon: unknown interactable '1000001'"},
    {"interactables.csv", "id,summon_count\n1,1001\n", ":2: column B: summon_count is \"1001\""},
    {"interactables.csv", "id,vanishes\n1,maybe\n", ":2: column B: vanishes is"},
    {"interactables.xls", "",
     "interactables.xls: this file is not read: it is a workbook in Excel's format of before 2007; "
     "save it as interactables.xlsx"},
    {"drops.csv", "id,item,chance\n9,1,101\n", "drops.csv:2: column C: chance is \"101\""},
    {"drops.csv", "id,item\n9,77\n", "drops.csv:2: column B: item: unknown item '77'"},
    {"drops.csv", "id,count\n9,1\n", "drops.csv:2: 'item' is missing"},
    {"animations.csv", "name,ms\nwave,-5\n", "animations.csv:2: column B: ms is \"-5\""},
    {"templates.json", "{'a': {'extends': 'b'},\n'b': {'extends': 'a'}}",
     "templates.json:2: template 'b' extends itself"},
    {"templates.json", "{'a': {'id': 5}}", "id 5 is in the interactables' range"},
    {"templates.json", "{'a': {'id': 1000001}}", "id 1000001 is already used by template"},
    {"templates.json", "{'a': {'helth': {}}}", "did you mean 'health'?"},
    {"templates.json", "{'a': {'combat': {'attack': 'slsh'}}}", "did you mean 'slash'?"},
    {"templates.json", "{'a': {'combat': {'faction': 'monster'}}}", "did you mean 'monsters'?"},
    {"templates.json", "{'a': {'on': [{'event': 'hit', 'do': 'move', 'move': 'slash'}]}}",
     "not one of this template's moves"},
    {"templates.json", "{'a': 5}", "use an object"},
    {"moves.json", "{'a': {'active': 3, 'armour': [2, 4]}}", "armour is 4"},
    {"moves.json", "{'a': {'hit': {'height': 'middle'}}}", "height"},
    {"settings.json", "{'interactable_ids': [1, 1002]}",
     "id is 1003, outside the interactables' range; use 1 to 1002"},
};

TEST_EACH(a_fault_is_reported_with_its_place_and_nothing_loads, LS_COUNT(faults))
{
    write_file(faults[_i][0], faults[_i][1]);
    ck_assert_contains(compile(), faults[_i][2]);
    ck_assert_uint_eq(compiled_pack().size, 0);
}

TEST(every_fault_is_reported_in_one_run_and_only_once)
{
    write_file("interactables.csv",
               "id,level,item,radius,approach_cm\nx,-1,,,\n2,,77,wide,300\n2,z,,,\n2,,,,\n");
    write_file("items.json", "[{'id': 1.5}]");
    const char *report = compile();
    int lines = 0;
    for (const char *at = report; *at; at++)
        lines += *at == '\n';
    ck_assert_msg(lines == 8, "%s", report);
}

static const char *const warnings[][3] = {
    {"interactables.csv", "id,animation\n1,twirl\n",
     ":2: warning: column B: animation: unknown animation 'twirl' is taken to last 1 s"},
    {"interactables.csv", "id,raduis\n1,3\n", "'radius'"},
    {"interactible.csv", "id\n1\n", "did you mean to call it 'interactables'?"},
    {"template.json", "{}", "did you mean to call it 'templates'?"},
};

TEST_EACH(what_is_only_doubtful_is_a_warning, LS_COUNT(warnings))
{
    write_file(warnings[_i][0], warnings[_i][1]);
    ck_assert_contains(compile(), warnings[_i][2]);
    ck_assert_uint_gt(compiled_pack().size, 0);
}

TEST(editors_leftovers_and_unchecked_ids_are_no_faults)
{
    write_file("~$interactables.xlsx", "lock");
    write_file("interactables.csv~", "junk");
    write_file(".interactables.csv.swp", "junk");
    write_file("interactables.csv", "id,quest,dialogue,avg,cg\n1,123456,234567,345678,456789\n");
    ck_assert_str_eq(compile(), "");
}

TEST(a_missing_folder_is_named)
{
    ls_faults found = {0};
    ls_buffer pack = {0};
    ck_assert(
        !ls_content_compile(&(ls_words){(const char *[]){"/no/such/folder"}, 1}, &pack, &found));
    ck_assert_str_eq(found.at[0].path, "/no/such/folder");
    ls_faults_free(&found);
}

TEST(a_table_of_50000_rows_loads_whole)
{
    ls_buffer table = {0};
    ls_print(&table, "id,name,summon\n");
    for (int id = 60000; id > 10000; id--)
        ls_print(&table, "%d,thing %d,%d\n", id, id, 70001 - id);
    write_file("interactables.csv", ls_buffer_text(&table));
    ls_buffer_free(&table);
    start("empty", 1);
    run("ci 12345");
    press(0, LS_INPUT_INTERACT);
    ck_assert_contains(text_at(run("sia 9"), "text"), "57656 thing 57656 -");
}
