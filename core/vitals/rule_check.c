// SPDX-License-Identifier: MIT
/* Whether a rule has become true. */
#include "core/vitals/rule.h"

#define WHOLE 100000 /* in thousandths of a percent */

struct vitals_place rule_whole(const struct vitals_rule *rule)
{
	if (rule->of.table == VITALS_FS)
		return (struct vitals_place){ VITALS_FS,
					      rule->of.column < FS_INODES ? FS_SIZE : FS_INODES };
	if (rule->of.table == VITALS_MEMORY && rule->of.column == MEMORY_SWAP)
		return (struct vitals_place){ VITALS_MEMORY, MEMORY_SWAP_TOTAL };
	if (rule_column(rule)->unit == UNIT_BYTES)
		return (struct vitals_place){ VITALS_MEMORY, MEMORY_TOTAL };
	return (struct vitals_place){ VITALS_TABLES };
}

/* @part * @scale / @whole. False if there is no whole. */
static bool divide(s64 part, s64 scale, s64 whole, s64 *result)
{
	while (whole > 0 && __builtin_mul_overflow(part, scale, result)) {
		part /= 2;
		whole /= 2;
	}
	if (whole > 0)
		*result /= whole;
	return whole > 0;
}

/* The share of the time of one CPU, or of all if @only is NULL. */
static bool measure_cpus(const struct vitals_rule *rule, const struct vitals *before,
			 const struct vitals *now, const struct vitals_row *only, s64 *value)
{
	s64 part = 0, whole = 0;

	for_each_row(row, now, VITALS_CPU) {
		const struct vitals_row *old = vitals_find(before, row);

		for (u32 i = 0; old && (!only || row == only) && i <= CPU_IDLE; i++) {
			s64 spent = row->values[i] - old->values[i];

			whole += spent;
			if (i == rule->of.column || (rule->of.column == CPU_BUSY && i < CPU_IOWAIT))
				part += spent;
		}
	}
	return divide(part, WHOLE, whole, value);
}

static bool measure_gauge(const struct vitals_rule *rule, const struct vitals *now,
			  const struct vitals_row *row, s64 *value)
{
	struct vitals_place whole = rule_whole(rule);
	s64 scale = rule_column(rule)->unit == UNIT_COUNT ? 1000 : 1;

	if (!vitals_has(row, rule->of.column))
		return false;
	if (!rule->is_share)
		return divide(row->values[rule->of.column], scale, 1, value);
	return divide(row->values[rule->of.column], WHOLE,
		      whole.table == row->table ? row->values[whole.column] :
						  vitals_value(now, whole.table, whole.column),
		      value);
}

static bool measure_rate(const struct vitals_rule *rule, const struct vitals *before,
			 const struct vitals *now, const struct vitals_row *row, s64 *value)
{
	const struct vitals_row *old = vitals_find(before, row);
	s64 since = vitals_value(before, VITALS_SYSTEM, SYSTEM_UPTIME);
	s64 elapsed = vitals_value(now, VITALS_SYSTEM, SYSTEM_UPTIME) - since;
	bool is_new = !old && before->nr_rows && row->table == VITALS_PROCESS &&
		      (s64)row->start >= since;
	s64 scale = rule->is_share ? WHOLE : rule_column(rule)->unit == UNIT_COUNT ? 1000000 : 1000;

	if (row->table == VITALS_CPU)
		return measure_cpus(rule, before, now, rule->of.pattern[0] ? row : NULL, value);
	if (!vitals_has(row, rule->of.column) || (!is_new && !vitals_has(old, rule->of.column)))
		return false;
	return divide(row->values[rule->of.column] - (old ? old->values[rule->of.column] : 0),
		      scale, elapsed, value);
}

static bool is_past(const struct vitals_rule *rule, s64 value)
{
	return rule->above ? value > rule->limit : value < rule->limit;
}

static bool applies_to(const struct vitals_rule *rule, const struct vitals_row *row)
{
	if (row->table == VITALS_PROCESS && vitals_has(row, PROCESS_END))
		return false;
	return selector_admits(&rule->of, row->id, row->name);
}

static void explain(const struct vitals_rule *rule, const struct vitals_row *row, s64 value,
		    struct buf *reason)
{
	const struct vitals_column *column = rule_column(rule);

	buf_printf(reason, "%s: ", rule->text);
	if (!row || row->table <= VITALS_PRESSURE)
		buf_puts(reason, "it");
	else if (row->table == VITALS_CPU)
		buf_printf(reason, "CPU %u", row->id);
	else
		buf_printf(reason, row->table == VITALS_PROCESS ? "%s (pid %u)" : "%s", row->name,
			   row->id);
	buf_puts(reason, " is at ");
	if (rule->is_share) {
		vitals_format(reason, UNIT_MILLI, value / 100 * 100);
		buf_putc(reason, '%');
		return;
	}
	vitals_format(reason, column->unit == UNIT_COUNT ? UNIT_MILLI : column->unit, value);
	if (column->kind == KIND_COUNTER)
		buf_puts(reason, "/s");
}

static bool is_culprit(const struct vitals_rule *rule, u32 key)
{
	for (u32 i = 0; i < rule->nr_culprits; i++)
		if (rule->culprits[i] == key)
			return true;
	return false;
}

bool vitals_rule_check(struct vitals_rule *rule, const struct vitals *before,
		       const struct vitals *now, struct buf *reason)
{
	bool is_rate = rule_column(rule)->kind == KIND_COUNTER;
	bool all_cpus = rule->of.table == VITALS_CPU && is_rate && !rule->of.pattern[0];
	const struct vitals_row *worst = NULL;
	u32 culprits[RULE_CULPRITS_MAX], nr = 0, nr_new = 0;
	s64 worst_value = 0;

	for_each_row(row, now, rule->of.table) {
		u32 key = all_cpus ? 0 : vitals_hash(row);
		bool was = is_culprit(rule, key), is_known;
		s64 value = 0, old = 0;

		if (!applies_to(rule, row))
			continue;
		is_known = is_rate ? measure_rate(rule, before, now, row, &value) :
				     measure_gauge(rule, now, row, &value);
		/* A sensor that skips a reading has not recovered. */
		if (is_known ? is_past(rule, value) : was) {
			if (nr++ < RULE_CULPRITS_MAX)
				culprits[nr - 1] = key;
			if (!was && rule->overflowed)
				was = is_rate || (measure_gauge(rule, before,
								vitals_find(before, row), &old) &&
						  is_past(rule, old));
			if (!was && (!nr_new++ || (value > worst_value) == rule->above)) {
				worst = row;
				worst_value = value;
			}
		}
		if (all_cpus)
			break;
	}
	rule->overflowed = nr > RULE_CULPRITS_MAX;
	rule->nr_culprits = min(nr, RULE_CULPRITS_MAX);
	memcpy(rule->culprits, culprits, rule->nr_culprits * sizeof(culprits[0]));
	if (nr_new)
		explain(rule, all_cpus ? NULL : worst, worst_value, reason);
	if (nr_new > 1)
		buf_printf(reason, ", and %u more", nr_new - 1);
	return nr_new;
}
