#include "builtin/sim/world/ledger.h"

#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/world/groups.h"

/* For each player. The spare ones are for logic outside the groups, and for what is summoned. */
enum { MOST_ACCOUNTS = 4096, SPARE_ACCOUNTS = 16 };

/* An entity or an action opens few accounts: one for what it takes, and one for what it pays. */
void ls_ledgers_plan(ls_sim *sim)
{
    const ls_pack *pack = sim->pack;
    int64_t accounts = 0;
    LS_EACH_IN(pack, group, sim->world->groups, group) {
        accounts += group->area ? 1 + 2 * group->placements.count : 0;
    }
    if (sim->rules < 2 || accounts == 0)
        return;
    LS_EACH_IN(pack, blueprint, sim->world->blueprints, blueprint) {
        accounts += pack->group[blueprint->group].area ? blueprint->actions.count : 0;
    }
    LS_CAPACITY(sim, account) =
        sim->seats * (int32_t)LS_MIN(SPARE_ACCOUNTS + accounts, MOST_ACCOUNTS);
}

static int32_t capped_sum(int32_t a, int32_t b)
{
    return a + LS_MIN(b, INT32_MAX - a);
}

static ls_account *find_account(const ls_sim *sim, ls_ledger ledger, ls_account_kind kind,
                                int32_t id)
{
    LS_EACH(sim, account, account) {
        if (account->group == ledger.group &&
            account->player == ls_seat_of(sim, ledger.holder) + 1 &&
            account->kind == (int32_t)kind && account->id == id)
            return account;
    }
    return NULL;
}

/* NULL where none is kept, and if the table is full. */
static ls_account *open_account(ls_sim *sim, ls_ledger ledger, ls_account_kind kind, int32_t id)
{
    int32_t player = ls_seat_of(sim, ledger.holder) + 1;
    if (sim->rules < 2 || !player || !sim->pack->group[ledger.group].area)
        return NULL;
    ls_account *account = find_account(sim, ledger, kind, id);
    if (!account && (account = LS_ADD(sim, account)))
        *account = (ls_account){ledger.group, player, (int32_t)kind, id};
    return account;
}

static void close_if_empty(ls_sim *sim, const ls_account *account)
{
    if (!account->recent && !account->credit)
        LS_DROP(sim, account, account);
}

int32_t ls_ledger_enter(ls_sim *sim, ls_ledger ledger, ls_account_kind kind, int32_t id,
                        int32_t amount)
{
    ls_account *account = amount > 0 ? open_account(sim, ledger, kind, id) : NULL;
    if (!account)
        return amount;
    int32_t met = LS_MIN(account->credit, amount);
    account->credit -= met;
    if (ls_group_is_unsettled(sim, ledger.group))
        account->recent = capped_sum(account->recent, amount);
    close_if_empty(sim, account);
    return amount - met;
}

void ls_ledger_set_credit(ls_sim *sim, ls_ledger ledger, ls_account_kind kind, int32_t id,
                          int32_t credit)
{
    ls_account *account =
        (credit ? open_account(sim, ledger, kind, id) : find_account(sim, ledger, kind, id));
    if (!account)
        return;
    account->recent = 0;
    account->credit = credit;
    close_if_empty(sim, account);
}

int32_t ls_credit_after_rollback(const ls_account *account)
{
    return capped_sum(account->credit, account->recent);
}

int32_t ls_spendable(const ls_sim *sim, ls_ledger ledger, int32_t item)
{
    if (!ledger.holder)
        return 0;
    const ls_account *spent = find_account(sim, ledger, LS_ACCOUNT_SPENT, sim->pack->item[item].id);
    return capped_sum(ls_bag_count(sim, ledger.holder, item), spent ? spent->credit : 0);
}

bool ls_spend(ls_sim *sim, ls_ledger ledger, int32_t item, int32_t count)
{
    if (!item)
        return true;
    return ls_spendable(sim, ledger, item) >= count &&
           ls_bag_take(
               sim, ledger.holder, item,
               ls_ledger_enter(sim, ledger, LS_ACCOUNT_SPENT, sim->pack->item[item].id, count));
}

void ls_ledgers_checkpoint(ls_sim *sim, int32_t group)
{
    LS_EACH(sim, account, account) {
        if (account->group != group)
            continue;
        account->recent = 0;
        close_if_empty(sim, account);
    }
}

void ls_ledgers_roll_back(ls_sim *sim, int32_t group)
{
    LS_EACH(sim, account, account) {
        if (account->group != group)
            continue;
        account->credit = ls_credit_after_rollback(account);
        account->recent = 0;
    }
}

void ls_ledgers_clear(ls_sim *sim, int32_t group)
{
    LS_EACH(sim, account, account) {
        if (account->group == group)
            LS_DROP(sim, account, account);
    }
}
