# The brief, in words that a board member can repeat. `per` is "a year", or "in every 100,000 women".

brief_about: >
  Advice for the board, from the records named “{{ name }}”: {{ episodes | amount }} past mammograms, with
  {{ "{:,.0f}".format(cancers) }} cancers.
brief_about_pool: >
  Advice for the board, from the counts of {{ units }} unit{{ "s" if units > 1 }}, with {{ "{:,.0f}".format(cancers) }}
  cancers.
brief_about_live: >
  A check for the board, from the records named
  “{{ name }}”{% if period %}, {{ period[0] | month_name }} to {{ period[1] | month_name }}{% endif %}.

# What to do
brief_ai: the AI{% if score %} “{{ score }}”{% endif %}
brief_do: >
  {% if ai %}Use {{ ai }} to {{ actions | listed if actions else "sort the mammograms" }}
  {%- elif actions %}With no AI, {{ actions | listed }}{% else %}Change the reading{% endif %},
  which would mean {{ gains | listed }} {{ per }}.
brief_action: >
  {% set some = "all mammograms" if share > 0.9995 else (share | percent) ~ (" of mammograms" if first else "") %}
  {% if action == "clear" %}clear {{ some }} unread
  {% elif action == "one_reader" %}give {{ some }} one reader instead of two
  {% elif action == "recall" %}recall {{ share | percent }} of women without any reader
  {% elif action == "overrule" %}recall {{ share | percent }} of women whatever their reader says
  {% elif action == "extra_check" %}give {{ some }} an extra check
  {% elif action == "second_reader" %}keep a second reader for {{ some }}
  {% else %}settle the readers' disagreements on {{ some }}{% endif %}
brief_gain_cancers: "{{ more | amount }} more cancers found"
brief_gain_reads: "{{ fewer | amount }} fewer reads ({{ share | percent }})"
brief_gain_recalls: "{{ fewer | amount }} fewer needless recalls"
brief_how: >
  {{ "The AI ranks the mammograms. From the least suspicious up:" if by_score else "Of all mammograms," }}
  {% for fate, share in fates %}{{ share | percent }} {{ fate }}{{ "." if loop.last else ";" }} {% endfor %}
  {% if by_score and not unseen %}A person still reads every one.{% endif %}
brief_after_a_trial: After a trial, {{ what | lowered }}
brief_vendors: It was chosen from {{ vendors }} AIs, which were compared on the same mammograms.
brief_only_as_needed: This goes only as far as the hours need.
brief_least_harmful: "Nothing that fits those hours is shown to be safe. The least harmful way: {{ what | lowered }}"
brief_by_lot: >
  Without an AI, picking mammograms at random for one reader would save as much, and is expected to miss
  {{ lost | amount }} cancers {{ per }}.

# What not to do
brief_keep: >
  {% set ai = "the AIs are" if several else "the AI is" %}
  {% set while = " while a person reads every mammogram" if person else "" %}
  {% if standing == "too weak" %}Change nothing: {{ ai }} not good enough to be both safe and worthwhile here{{ while }}.
  {% elif standing == "too few" %}
  Change nothing yet: the records hold too few cancers to show that an AI would be safe and worthwhile{{ while }}.
  {% elif standing == "harms a group" %}Change nothing: {{ ai }} not safe for every group of women here{{ while }}.
  {% elif standing == "enriched" %}
  Change nothing yet: these records hold far more cancers than screening does, so they cannot show what an AI would do.
  {% elif standing == "shifted" %}
  Change nothing yet: the AI's scores changed partway through the records, so they cannot show what it would do now.
  {% elif standing == "no margin" %}
  Change nothing: no records can show that an AI would never miss a cancer, and that is the limit that was set.
  {% elif standing == "reused" %}No new advice: these are the very records that the AI's cut-off scores were chosen on.
  {% elif standing == "fixed" %}
  Change nothing: what was tried, at the cut-off scores that were given, is not shown to be safe and worthwhile{{ while }}.
  {% elif standing == "see switch" %}No further change is advised, beyond the answer on the new version of the AI.
  {% elif standing == "fits today" %}Nothing needs to change: those are today's hours.
  {% elif standing == "nothing fits" %}Nothing that was tried, and that the board allows, would save so much.
  {% else %}There is no advice on an AI: no use of one that could be advised was tried{{ while }}.{% endif %}
brief_keep_single_reading: >
  Change nothing: with one reader there is no second read to save, and no use of the AI beside that reader is shown to be
  safe and worthwhile.
brief_too_few: They hold {{ "{:,.0f}".format(cancers) }} cancers, and about {{ needed | amount }} should settle it.
brief_not_asked: >
  {% if single_reading %}There are no pairs: one person reads each mammogram here.
  {% elif pairs %}This analysis did not look at who reads with whom.
  {% else %}This analysis did not look at how an AI could be used.{% endif %}

# Risks
brief_risk_cancers: >
  {% if gained %}
  The programme is expected to miss {{ lost | amount }} cancers {{ per }} that it finds today, and to find
  {{ gained | amount }} others; the worst case is {{ worst | more_or_fewer }} found than today.
  {% elif expected > 0 %}
  The worst case is {{ worst | more_or_fewer }} cancers found {{ per }}, though {{ expected | more_or_fewer }} are expected.
  {% elif expected %}
  The programme is expected to find {{ expected | more_or_fewer }} cancers {{ per }}
  {%- if today %}, of about {{ today | amount }}{% endif %};
  the worst case is {{ worst | more_or_fewer }}.
  {% else %}
  No cancer in the records would have been missed, so the expected change is nil, but the worst case is
  {{ worst | more_or_fewer }} found {{ per }}.
  {% endif %}
brief_risk_recalls: >
  No cancer that is found today would be missed, but the expected change in women recalled needlessly is
  {{ expected | more_or_fewer }} {{ per }}, and the worst case is {{ worst | more_or_fewer }}.
brief_risk_weak_ai: >
  Changing nothing adds no risk, but trusting this AI would: {{ loss | percent }} of the cancers that are found today lie
  in the tenth of mammograms that it thinks least suspicious.
brief_risk_none: >
  Changing nothing adds no risk for the women
  screened{% if found %}: the programme would go on finding about {{ found | amount }} cancers {{ per }}{% endif %}.

# Money
brief_money: >
  Before the AI's price, it would {{ "save" if before < 0 else "cost an extra" }} {{ currency }} {{ before | amount }}
  {{ per }}{% if after is none %}. The full price of the AI is not known.
  {% else %}; after that price, it would {{ "save" if after < 0 else "cost an extra" }} {{ currency }} {{ after | amount }}.
  {% endif %}
brief_money_no_ai: It would {{ "save" if change < 0 else "cost an extra" }} {{ currency }} {{ change | amount }} {{ per }}.
brief_break_even: >
  {% if at_a_loss %}So it does not pay for itself.{% endif %}
  {% if price > 0 %}It breaks even {{ "only" if at_a_loss }} if the AI costs {{ currency }} {{ "{:,.2f}".format(price) }} a mammogram,
  {{ "on top of its yearly fee" if fee else "all fees included" }}.
  {% else %}No price for each mammogram would let it break even.{% endif %}
brief_time_is_money: Readers' time is counted as money here, whether or not the budget changes.
brief_value: >
  Each extra cancer found is expected to cost {{ currency }} {{ cost | amount }};
  {% if worst %}the worst case is {{ currency }} {{ worst | amount }}.{% else %}in the worst case none is gained.{% endif %}

# A new version of the AI
brief_switch: >
  {% if standing == "recommended" %}Switch from the AI {{ old }} to {{ new }}: it is shown to be about as safe.
  {% elif standing == "unsafe" %}Do not switch from the AI {{ old }} to {{ new }}: it would
  {{ "miss too many cancers" if measure == "cancers" else "recall too many women needlessly" }}.
  {% elif standing == "harms a group" %}Do not switch from the AI {{ old }} to {{ new }}: it is not safe for every group of women.
  {% elif standing == "too few" %}Do not switch from the AI {{ old }} to {{ new }} yet: the records are too few to show that it
  is safe.
  {% else %}Do not switch from the AI {{ old }} to {{ new }} yet: these records cannot show what it would do.{% endif %}
brief_switch_cancers: >
  Of about {{ found | amount }} cancers in the records, the new one would have found
  {% if cancers[0] | abs < 0.05 %}as many as{% else %}{{ cancers[0] | more_or_fewer }} than{% endif %} the old; the worst
  case is {{ cancers[1] | more_or_fewer }}.
brief_today_is_unaided: Below, “today” is the reading in the records, with neither version.
brief_switch_safe_means: >
  For a switch, the stricter limit is on what the new version loses beside the old. The worst case must hold against both
  the old version and today.
brief_old_unsafe: The old one does not look safe in these records{{ "" if switching else " either" }}.
brief_switch_reads: >
  The new one's scores are too coarse to sort the mammograms as the old one's do, so the reads would
  {{ "rise" if reads > 0 else "fall" }} by {{ reads | abs | percent }} of the number without an AI.
brief_switch_step: >
  {% if standing == "recommended" %}Have the analyst record the new version's cut-off scores before it takes over,
  since the old ones do not fit it. Then check it each month.
  {% elif old_fails %}Neither version is safe as it is used. Go back to reading without an AI until the analyst has found
  a smaller share that is.
  {% else %}Keep the old version running. If it is withdrawn, go back to reading without an AI until the new one is shown to be
  safe.{% endif %}

# Pairs
brief_change_pairs: Change the pairs, which would mean {{ gain }} {{ per }}.
brief_keep_pairs: Keep pairing the readers as now.
brief_no_better_pairs: No other way of pairing them is shown to be both safe and clearly better.
brief_pairs_rule: >
  {% set habits = {"fpr": "healthy women", "tpr": "women with cancer", "total": "women, with cancer or without,"} %}
  Each day{{ ", at each site" if within_sites }},
  {% if name == "optimal" %}let the readers' past decisions pick the pairs that would
  {{ "find the most cancers" if goal == "cancers" else "recall the fewest healthy women without finding fewer cancers" }}.
  {% else %}{% set likeness, habit = name.split("_") %}
  pair readers who {{ "are alike" if likeness == "similar" else "differ" }} in how many {{ habits[habit] }} they would recall.
  {% endif %}
brief_pairs_apart: The pairs were judged with today's double reading, so this gain cannot be added to the one above.
brief_pairs_command: "To get a day's pairs, name its readers in this command:"

# Groups
brief_groups_checked: >
  {% macro named(groups) %}{{ groups | listed | replace('"device"', "X-ray machine")
    | replace('"score_version"', "version of the AI") | replace('"score_version:', "version of ") | replace('"', "") }}{% endmacro %}
  {% set missing = ["type of tumour"] * (not tumours_given) + ["group of women, such as age or ethnicity"] * (not women_given) %}
  {% if missing %}That is not fully known. It was not checked by {{ missing | join(", or by ") }}, because those
  were not supplied.{% endif %}
  {% if checked %}The results were split by {{ named(checked) }}, and no group is clearly harmed beyond the limits below.{% endif %}
  {% if too_small %}Split by {{ named(too_small) }}, some groups are too small to tell, so those were not checked.{% endif %}
brief_no_group_is_safe: No. It is not shown to be safe for the programme as a whole, so it is not for any group either.
brief_veto: >
  {% if whose == "none" %}The most promising use of the AI harms a group in these records:
  {% elif whose == "other" %}Another use of the AI was {{ "cut back" if held_down else "ruled out" }}, because in these records
  {% elif held_down %}The advice goes no further, because with a larger share, in these records,
  {% else %}This option harms a group in these records:{% endif %}
  {% for harm in harms %}{{ harm }}{{ "." if loop.last else ";" }} {% endfor %}
  {% if more %}It harms {{ more }} more.{% endif %}
brief_pairs_unchecked: The new pairs were not checked by type of tumour or by group of women.

# The next step
brief_lock: >
  {% if locked %}The cut-off scores that were fixed beforehand held on these records.
  {% elif with_ai %}Have the analyst record the AI's cut-off scores, and look over any cancers that would have
  been missed.{% else %}Have the analyst record the share.{% endif %}
brief_trial: >
  Before any woman's result depends on it, run a trial
  {{ "in which every mammogram is read both ways" if paired else "that assigns women at random" }}. It needs
  {{ women | amount }} mammograms{% if months %}, which takes {{ months | duration }} here{% endif %}, for an
  {{ power | percent }} chance of confirming that it is safe on cancers.
brief_trial_of_the_gain: Bring it in as a trial, and count whether the extra recalls really find the extra cancers.
brief_find_hours: Look for more reading time first. If there is none, the board must decide whether to accept that loss.
brief_decide_on_ai_alone: Decide whether the AI may ever clear a mammogram that no person has read. If so, run a trial first.
brief_what_would_help: >
  {% if quicker %}There are two quicker ways than waiting for more records: test the cut-off scores that another programme
  has fixed, or pool this unit's counts with other units'.
  {% else %}{{ {
    "too weak": "Do not buy on this evidence. Have other vendors score these mammograms, and repeat this analysis.",
    "too few": "Gather more records, and repeat this analysis before buying.",
    "harms a group": "Show the vendor that group's results, and repeat this analysis with an AI that serves it as well.",
    "enriched": "Repeat this analysis on the records of every woman screened in a period.",
    "shifted": "Find out which version of the AI scored each mammogram, and repeat this analysis.",
    "no margin": "Agree on how small a loss of cancers the board would accept, and repeat this analysis.",
    "reused": "Check the fixed cut-off scores on other women's mammograms, and then run a trial.",
    "fixed": "Do not use these cut-off scores. Repeat this analysis, and let it search for others.",
  }.get(standing, "Repeat this analysis with an AI's scores, and with the ways to use it.") }}{% endif %}
brief_unearned: "Some saving may be had without buying an AI: it did not do clearly better than picking mammograms at random."
brief_get_scores: To learn where an AI could help, set its scores for past mammograms beside the readers' decisions.
brief_try_pairs: Try the new pairs for some months, watch the recalls, and work the pairs out again each year.

# Assumptions
brief_safe_means: >
  “Safe” means that even in the worst case the programme finds no more than {{ cancers | percent }} fewer cancers than
  today{% if recalls %}, and recalls no more than {{ recalls | percent }} more women needlessly{% endif %}. The limit on
  the expected loss of cancers is stricter: {{ (cancers * spent) | percent }}. Those limits are the board's to set.
brief_assumes_readers: Readers go on reading as they do today, also when they read alone. Only a trial can show that.
brief_assumes_found: >
  Of the cancers that are missed today and would be recalled, {{ share | percent }} are expected to be found at that
  recall. The worst case assumes {{ cautious | percent }}.
brief_assumes_opinions: >
  For {{ share | percent }} of women, it needs {{ "an extra check" if extra_read else "a further opinion" }} that nobody
  gave at the time, so that had to be estimated.
brief_like_a_trial: >
  A large study of a similar way of reading found more cancers than before, perhaps because its readers saw the AI's
  marks. Past records cannot show that, so no figure here counts on it.
brief_assumes_pairs: Today's pairs are as good as random, and readers read the same way with any partner.
brief_today_lacks_extra_read: “Today” is the usual reading, without the extra check that some mammograms in the records had.
brief_no_follow_up: The records hold no cancers that screening missed, so no gain in cancers can show.
brief_year: >
  {% if basis == "nominal" %}The number screened each year is not known, so the figures are for {{ episodes | amount }} women screened.
  {% else %}{{ episodes | amount }} women are screened a year{{ ", going by the dates in the records" if basis == "dates" }}.
  {% endif %}
brief_unit_costs: >
  {% macro price(value) %}{{ currency }} {{ "{:,.2f}".format(value) | replace(".00", "") }}{% endmacro %}
  A read costs {{ price(read) }}, a further opinion {{ price(arbitration) }}, and the tests after a recall
  {{ price(assessment) }}.
  {% if ai_read is not none %}The AI costs {{ price(ai_read) }} a mammogram.{% endif %}
  {% if ai_per_year %}Its yearly fee is {{ price(ai_per_year) }}.{% endif %}
  The trial, installation and treatment are not counted.
brief_minutes: A read takes {{ "%g" | format(read) }} minutes, and a further opinion {{ "%g" | format(arbitration) }}.

# The picture
brief_picture_title: Extra cancers missed {{ per }}, as more reads are saved
brief_picture_caption: >
  The further right, the more of the least suspicious mammograms get less reading. To count as safe, each curve must stay
  under the limit of its own colour.
  {% if withheld %}The curves stop where a group would be harmed, since more of them would give away its small counts.{% endif %}
  {% if not mark %}No point on it is advised: that also takes a worthwhile saving, and an AI that beats picking at random.
  {% elif not is_ladder %}{{ mark }} is not one of these steps, so it may lie off the curves.{% endif %}
brief_picture_finding: >
  Two rising curves show the extra cancers missed, as expected and in the worst case, against the reads saved.
  {% if mark %}{{ mark }} is marked at {{ marked[0] | percent }} of reads saved, with
  {{ (-marked[1]) | more_or_fewer }} in cancers found {{ per }}.{% else %}No point is advised.{% endif %}

# A service
brief_pool_do: >
  After a trial, use the AI at {{ "every unit" if advised == units else advised ~ " of the " ~ units ~ " units" }} to give
  {{ lowest | percent }}{% if highest > lowest %} to {{ highest | percent }}{% endif %} of the mammograms that it scores one
  reader instead of two, which would mean {{ gains | listed }} {{ per }}.
brief_pool_how: >
  The AI ranks each unit's mammograms. The least suspicious get a second reader only if the first is concerned, and the
  rest are read as today. A person still reads every one.
brief_pool_differs: >
  {% if units %}No: at {{ (units + [more ~ " more"] if more else units) | listed }}, the AI rates clearly more
  cancers as unsuspicious than it does elsewhere, so the other units' records cannot vouch for it there.
  {% else %}No unit is shown to differ from the rest in how well the AI sees its cancers.{% endif %}
brief_unit_why: >
  {% if "pool_vetoed" in kinds %}More would harm a group there
  {% elif "pool_own_answer" in kinds %}Its own records show that to be safe
  {% elif "pool_differs" in kinds %}The AI does worse there
  {% elif "pool_own_stop" in kinds %}More would have missed too many of its own cancers
  {% elif "pool_as_the_service" in kinds %}The highest share that is shown to be safe
  {% elif "pool_too_few" in kinds %}Too few cancers to tell
  {% else %}No share is shown to be safe and worthwhile{% endif %}
brief_pool_lock: >
  Have each unit's analyst record its share (recommendation.csv has the command). Before any woman's result
  depends on it, run a trial in which every mammogram is read both ways.
brief_pool_loss: >
  The loss of cancers comes from all the units' records together. A unit stops where it happens to have lost few, so its own
  count would be too hopeful.
brief_pool_groups: >
  Each unit's own brief says which groups of women and types of tumour were checked there. Small groups were not, and
  pooling does not check them.

# After go-live
brief_alarm: >
  {% set what = {
    "by_lot": "share of mammograms that get one reader",
    "unscored": "share of mammograms that the AI did not score",
    "no_threshold": "share of mammograms from a machine or a version of the AI with no agreed cut-off scores",
    "arbitration_rate": "share of mammograms that need a further opinion",
    "recall_rate": "share of women recalled",
    "detection_rate": "rate of cancers found",
    "off_route": "share of mammograms that were not read as agreed",
  } %}
  {% set gaps = {
    "no_episodes": "the records hold no mammograms",
    "few_episodes": "the records hold hardly any mammograms",
    "excluded": "most mammograms had to be repeated or were left out",
    "no_decisions": "nobody is known to have read the mammograms",
  } %}
  {% if ongoing and kind not in gaps %}Since {{ since | month_name }},
  {% elif since == until %}In {{ since | month_name }},{% else %}From {{ since | month_name }} to {{ until | month_name }},{% endif %}
  {% if kind in gaps %}{{ gaps[kind] }}
  {%- elif topic == "band" %}the AI {{ "has been putting" if ongoing else "put" }} too
  {{ "few" if kind == "fell" else "many" }} mammograms in the group “{{ route }}”
  {%- else %}the {{ what[topic] }} {{ "has been" if ongoing else "was" }} too {{ "low" if kind == "fell" else "high" }}{% endif %}
  {%- if "withheld" in (device, level) %}, {{ "on one machine" if device else "in one group of women" }}, which the
  analyst's private summary names
  {%- elif device %}, on the machine “{{ device }}”
  {%- elif group %}, among women whose {{ group }} is “{{ level }}”{% endif %}.
brief_alarm_size: >
  It was about {{ observed | percent }} in {{ until | month_name }}, against {{ expected | percent }} expected.
brief_scores_moved: The cut-off scores may no longer do what they were shown to do safely.
brief_more_alarms: The full report has {{ more }} more alarm{{ "s" if more > 1 }}.
brief_quiet: >
  {% if period %}No alarm was raised from {{ period[0] | month_name }} to {{ period[1] | month_name }}.
  {% else %}No alarm is on now.{% endif %}
brief_live_step: >
  {% if ongoing %}Find the cause of each alarm now, and decide whether to go back to the former way of reading there until
  it is mended.{% else %}Keep checking each month.{% endif %}
brief_live_audit: Missed cancers can take two years to show, so keep reviewing those that are diagnosed between screens.
