# The sentences of the table `recommendation`.

# A pathway is recommended.
use_pathway: Use {{ name }}.
route_shares: >
  {{ "From the lowest scores up" if by_score else "With no AI" if bands | length == 1 else "With no AI, by lot" }}:
  {% for way, share in bands %}{{ way | lowered }} ({{ share | percent }}){{ "." if loop.last else ";" }} {% endfor %}
  {% if unscored %}Episodes with no score ({{ unscored | percent }}) are read as today.{% endif %}
effects: >
  In {{ "all" if on_all else "the test set's" }} {{ (today.cancers + today.others) | amount }} episodes, where {{ today.found | amount }} cancers were
  found: cancers lost {{ lost | counted }}, cancers gained {{ gained | counted }}, false recalls {{ recalls | ranged }} on
  today's {{ today.false_recalls | amount }}, and human reads {{ reads | ranged }},
  or {{ (100 * reads[0] / today.reads) | signed(0) }}%.
assumptions: >
  The main assumption is {{ parts[0] }}.
  {% if parts[1:] %}It also assumes {{ parts[1:] | listed }}.{% endif %}
  {% if not follow_up %}With no follow-up, the cancers that were missed are unknown.{% endif %}
assumes_arbiter: >
  {% set who = "arbiter or extra reader" if arbiter and extra_reader else "arbiter" if arbiter else "extra reader" %}
  {% if label != "modelled" %}the {{ who }} `{{ label }}`
  {% elif not unfitted %}a modelled {{ who }}
  {% elif extra_reader %}an extra reader who clears, where too few extra reads are recorded to model one,
  {% else %}the other reader as arbiter, where too few arbitrations are recorded to model one,{% endif %}
  for the episodes on which none was asked ({{ share | percent }} of all; it is also safe
  {% if label != "modelled" %}across the modelled {{ who }}'s range)
  {% elif unfitted %}if that {{ who }} never recalls, or always does)
  {% else %}with that {{ who }}'s odds of recall halved or doubled{% if arbiter %}, and if only half as many of the AI's own flags
  are recalled{% endif %}){% endif %}
assumes_found_share: >
  that assessment would find {{ share | percent }} of the missed cancers that it newly flags
  {% if extra_read %}and that no extra read has found{% endif %}
  {% if cautious < share %}(it is also safe at {{ cautious | percent }}){% endif %}
assumes_readers_unchanged: that readers read as they do today once an AI is in use
group_harm: >
  where {{ group }} is {{ level }}, it
  {% if measure == "cancers" %}loses {{ harm }} of the {{ today }} cancers that are found today
  {% else %}gives {{ harm }} more {{ "needless" if for_the_board is defined else "false" }} recalls than today's {{ today }}{% endif %}
some: some
about: '{{ "{:,.0f}".format(count) }} or so'
between: '{{ "{:,.0f} to {:,.0f}".format(least, most) }}'
vetoed: >
  {{ name }} is not advised, because it harms a group by more than the margin, and clearly more than the others:
  {% for harm in harms %}{{ harm }}{{ "." if loop.last else ";" }} {% endfor %}
  {% if more %}So it does in {{ more }} more.{% endif %}
held_down: >
  {{ name }} stops short of {{ share | percent }} of the scores, because that step harms a group by more than the margin:
  {% for harm in harms %}{{ harm }}{{ "." if loop.last else ";" }} {% endfor %}
  {% if more %}So it does in {{ more }} more.{% endif %}
groups_checked: >
  {% if checked %}No group is clearly harmed beyond the margin, by {{ checked | listed }}.{% endif %}
  {% if too_small %}Some groups by {{ too_small | listed }} are too small to tell, so those were not checked.{% endif %}
  {% if not (tumours_given or women_given) %}No types of tumour or groups of women were given, so those were not checked.
  {% elif not tumours_given %}No types of tumour were given, so those were not checked.
  {% elif not women_given %}No groups of women were given, so those were not checked.{% endif %}
rival: >
  On the episodes that have every score, with these routes and shares, {{ leader }}
  {{ "does better than" if cancers[1] > 0 else "cannot be told apart on cancers from" }} {{ score }}:
  cancers found {{ cancers | ranged(1) }} and false recalls {{ false_recalls | ranged }}.
  {% if outranked and cancers[1] <= 0 %}Its AUC is clearly higher.{% endif %}
leader_fails: But no pathway with {{ leader }} met the criteria at its own thresholds.
candidates: >
  {% if ladder %}The intervals are {{ level | percent }}. A ladder's steps are tested in order, so they need no correction.
  {% elif candidates > 1 %}The {{ level | percent }} intervals allow for all {{ candidates }} that were tried.
  {% else %}The intervals are {{ level | percent }}, and no other pathway was a candidate.{% endif %}

more_with_ai_alone: >
  If the AI may decide some episodes alone, {{ name }} would change the reads by {{ (-100 * saved[0]) | signed(0) }}%, and
  miss {{ lost | percent }} of the cancers that are found today.

# No pathway is recommended.
keep_pathway: Keep the current pathway.
nothing_new: No pathway is recommended on these episodes.
untried: >
  No pathway {% if human %}in which a human sees every episode{% endif %} was
  tried{% if papers %}, but for any under the papers' assumptions, which are never recommended{% endif %}.
none_passes: >
  No pathway {% if score %}with {{ score }}{% endif %} {% if human %}in which a human sees every episode{% endif %}
  is shown to be safe, worthwhile and owed to the AI.
no_margin: The margin on cancers is 0, and no data can show that none would be lost.
ai_too_weak: "The AI is too weak: clearing even its lowest tenth of scores loses {{ loss | percent }} of the cancers found."
too_weak_for_these: The AI is too weak for what was tried. By the estimates, more data would not help.
only_stated_thresholds: >
  Only pathways with no thresholds to search for were tried. By the estimates, more data would not help.
too_few: "The data are too few: roughly {{ needed | amount }} cancers would settle it, and they hold {{ '{:,}'.format(cancers) }}."
development_too_few: >
  The development data are too few: to choose thresholds takes at least {{ needed | amount }} cancers there. Enlarge
  `development`, or state the thresholds as scores.
quicker_ways: >
  Two ways are quicker than waiting: judge another programme's locked pathway on these episodes, or pool this unit's counts
  with other units' (`doubleread pool`).
at_worst: >
  in percent of today's, cancers found {{ cancers | ranged(1, 100) }}, false recalls {{ recalls | ranged(0, 100) }} and
  reads {{ (100 * reads) | signed(0) }}
nearest: >
  The nearest is {{ name }}: {{ at_worst }}.
  {% if searched %}That count is for its present thresholds. More data would move them, so far fewer may do.{% endif %}
unearned: >
  {{ name }} is safe and worthwhile ({{ at_worst }}), but the same routes with shuffled scores are not shown to do
  clearly worse: that gain may be had without buying an AI.
held_back: >
  {{ name }} meets the criteria ({{ at_worst }}), but on all the data {{ score }} is clearly weaker than {{ leader }}, so
  it is not the one to buy.
enriched: >
  The sample looks enriched with cancers, so it cannot tell what a programme would see, and it gets no verdict. Map
  `weight`, or set `sample: consecutive` if these are all the episodes of a period.
score_shifts: The score {{ score }} shifts around {{ month }}, so no one threshold suits it. Map `score_version`.

# Too few hours
capacity_suffices: The hours that there will be are today's.
nothing_fits: >
  Nothing that was tried brings the work down to {{ capacity | percent }} of
  today's{% if ai_alone %} while a person sees every episode. Set `recommend.ai_alone` to try those in which the AI decides
  some alone{% endif %}.
fits_capacity: To fit {{ capacity | percent }} of today's work, use {{ name }}.
nothing_safe_fits: >
  Nothing that fits {{ capacity | percent }} of today's work is shown to be safe. The least harmful option is {{ name }}.
capacity_cost: >
  It saves {{ saved | percent }} of the work, and is expected to miss {{ lost | percent }} of the cancers that are found today.
capacity_without_ai: >
  The same saving with no AI, by giving one reader a share that is drawn by lot, would miss {{ lost | percent }} of them.
least_harmful: Its changes are, {{ at_worst }}.

# A new version of the AI
switch: >
  {% if standing == "recommended" %}Switch from {{ old }} to {{ new }}: {{ name }} keeps the band
  shares, and can be locked.
  {% elif standing == "unsafe" %}Keep {{ old }}: with {{ new }} the pathway is unsafe. It
  {{ "loses more cancers" if measure == "cancers" else "adds more false recalls" }} than
  {{ "is acceptable against the old score" if against == "old" else "the margin allows against today's reading" }}.
  {% elif standing == "harms a group" %}Keep {{ old }}: with {{ new }} the pathway is unsafe for a group.
  {% elif standing == "too few" %}Keep {{ old }} for now: the data are too few to tell whether {{ new }} is safe.
  {% if needed %}Roughly {{ needed | amount }} cancers with both scores would settle it.{% endif %}
  {% else %}Keep {{ old }} for now: {{ name }} cannot be judged ({{ obstacle }}).{% endif %}
switch_figures: >
  In the {{ (today.cancers + today.others) | amount }} episodes with both scores, where {{ today.found | amount }} cancers were found,
  the new less the old: cancers found {{ cancers | ranged(1) }}, where an estimated loss of {{ acceptable | amount }} is
  acceptable; false recalls {{ recalls | ranged }}; and reads {{ (100 * reads) | signed(1) }}%.
switch_against_today: >
  Against today's reading, the new has cancers found {{ cancers | ranged(1) }} and false recalls {{ recalls | ranged }}; the
  margins there are {{ (-cancer_margin) | signed(1) }} and {{ recall_margin | signed(0) }}.
old_score_unsafe: >
  By its estimates here, the lock passes a margin with {{ old }}{{ "" if switching else " as well" }}, overall or in a group.
  {% if not switching %}So do not simply keep that: suspend the pathway, or find a lower step for it.{% endif %}
switch_reused: These episodes chose the lock, so they flatter both scores, and the old one most.
other_switch: >
  {{ name }} {{ "would do too" if standing == "recommended" else "is not shown to be a safe switch" }}.
see_switch: No further change is advised, beyond the answer on whether to switch to the new score.

# Pairs of readers
way_of_pairing: >
  {% set habits = {"fpr": "healthy women", "tpr": "cancers", "total": "cancers and healthy women"} %}
  {% if name == "optimal" %}choosing each day's pairs from the readers' records
  {% else %}{% set likeness, habit = name.split("_") %}
  pairing readers who {{ "are alike" if likeness == "similar" else "differ" }} in how often they flag {{ habits[habit] }}
  {% endif %}
  {% if within_sites %}within each site{% endif %}
change_pairs: >
  Change the pairs: {{ way }} would give {{ "%.1f" | format(100 * gain) }}%
  {% if goal == "cancers" %}more cancers found, with no rise in false recalls expected.
  {% else %}fewer false recalls, with no loss of cancers expected.{% endif %}
keep_pairs: Do not change how readers are paired.
no_pairs_pass: >
  {% set on_cancers = measure in ("cancers", "cancers_low") %}
  {% set is_limit = measure in ("cancers_low", "spared_low") %}
  {% set gain = "gain in cancers found" if on_cancers else "cut in false recalls" %}
  {% set loss = "loss of cancers" if on_cancers else "rise in false recalls" %}
  No way of pairing is shown to be both safe and worthwhile. The most promising is {{ way }}.
  {% if verdict == "NOT_WORTHWHILE" and is_limit %}But no {{ gain }} is shown for it.
  {% elif verdict == "NOT_WORTHWHILE" %}
  But its {{ gain }} of {{ "%.2f" | format(100 * value) }}% is under the {{ limit | percent }} that is worth a change.
  {% elif is_limit %}But the records cannot rule out a {{ loss }} beyond the margin of {{ (-limit) | percent }}.
  {% else %}But a {{ loss }} is expected from it.{% endif %}
pair_figures: >
  Per 100,000 episodes, against random pairs: false recalls {{ recalls | ranged }} on today's {{ today | amount }}, cancers
  found {{ cancers | ranged(1) }}, and arbitrations {{ arbitrations | ranged }}.
strategies_tried: The {{ level | percent }} intervals allow for the {{ candidates }} ways of pairing that were tried.
no_final_decisions: >
  The records hold too few final decisions to say how many women would be recalled, and pairs that raise fewer flags
  often cause more false recalls.
no_choice_of_pairs: There is no choice of pairs, since no four readers work at the same site on the same day.
