-- Marks, and the decisions that follow from them, for some contents: `some_events` and `some_clips` hold all that
-- there is about those. A row never depends on another content's, and carries the `key` of its own.

CREATE TEMP TABLE live AS FROM live_in('some_events');

-- An event belongs to the clip that it names while that clip's content is unchanged. Otherwise it follows
-- the content to the one clip that has it now, in its own dataset if possible.
CREATE TEMP TABLE clip_events AS
WITH candidates AS (
    SELECT key, seq, kind, clip_id, if(kind = 'mark', author, '') AS whose,
           CASE WHEN c.clip_id = e.target THEN 0 WHEN c.dataset = split_part(e.target, '/', 1) THEN 1 ELSE 2 END
               AS distance
    FROM live e JOIN some_clips c USING (key, content_hash)
), placed AS (
    SELECT * FROM candidates QUALIFY count(*) OVER (PARTITION BY seq ORDER BY distance) = 1
), newest AS (
    SELECT seq, clip_id FROM placed
    QUALIFY row_number() OVER (PARTITION BY key, kind, clip_id, whose ORDER BY distance, seq DESC) = 1
)
FROM live JOIN newest USING (seq);

CREATE TEMP TABLE unplaced_marks AS
SELECT key, target AS clip_id, author FROM live ANTI JOIN clip_events USING (seq) WHERE kind = 'mark';

CREATE TEMP TABLE exclusions AS
SELECT key, clip_id, author, payload ->> 'note' AS note
FROM clip_events WHERE kind = 'exclusion' AND (payload ->> 'excluded') = 'true';

-- One person's whole current word on one clip.
CREATE TEMP TABLE accounts AS
SELECT key, clip_id, content_hash, kind, author AS rater, id AS event_id, seq, saved_at, unnest(from_json(payload, '{
    "status": "VARCHAR", "note": "VARCHAR", "seconds": "DOUBLE",
    "episodes": [{"episode_id": "VARCHAR", "label": "VARCHAR", "neutral_frame": "INT", "onset_frame": "INT",
                  "peak_frame": "INT", "peak_end_frame": "INT", "offset_frame": "INT", "suggestion": "VARCHAR",
                  "taken": ["VARCHAR"]}]}'))
FROM clip_events WHERE kind IN ('mark', 'adjudication');

CREATE TEMP TABLE finished_accounts AS
SELECT * REPLACE ([e FOR e IN episodes IF e.label IS NOT NULL OR any_frame(e)] AS episodes),
       count(*) FILTER (kind = 'mark') OVER (PARTITION BY clip_id) AS n_raters
FROM accounts WHERE status IN ('done', 'unusable');

CREATE TEMP TABLE decided AS SELECT clip_id, seq FROM finished_accounts WHERE kind = 'adjudication';

-- Every finished episode, with the id of the episode that it is the same as. The clip's adjudicator sets out
-- which episodes there are, or else the rater who saw the most; the others' are matched to those by overlap,
-- or by nearness where both saw as many.
CREATE TEMP MACRO matched(with_adjudicator) AS TABLE
WITH told AS (
    SELECT key, clip_id, kind, rater, seq, n_raters, len(episodes) AS n_episodes, leads,
           unnest(episodes, recursive := true)
    FROM (SELECT *, row_number() OVER (PARTITION BY clip_id ORDER BY kind = 'mark', len(episodes) DESC, rater) = 1
                        AS leads
          FROM finished_accounts WHERE if(with_adjudicator, clip_id IN (SELECT clip_id FROM decided), kind = 'mark'))
), timed AS (
    SELECT told.*, dataset, n_frames, times[told.neutral_frame + 1] AS neutral_s, times[told.onset_frame + 1] AS onset_s,
           times[told.peak_frame + 1] AS peak_s, times[told.peak_end_frame + 1] AS peak_end_s,
           times[told.offset_frame + 1] AS offset_s,
           coalesce(onset_s, peak_s) AS from_s, coalesce(offset_s, peak_end_s, peak_s) AS to_s
    FROM told JOIN some_clips USING (clip_id)
), pairs AS (
    SELECT e.*, lead.episode_id AS same_as, least(e.to_s, lead.to_s) - greatest(e.from_s, lead.from_s) AS overlap
    FROM timed e JOIN (FROM timed WHERE leads) lead USING (clip_id)
    WHERE if(e.leads, e.episode_id = lead.episode_id, overlap >= -0.2 OR e.n_episodes = lead.n_episodes)
)
SELECT * FROM (
    FROM pairs QUALIFY row_number() OVER (PARTITION BY seq, episode_id ORDER BY overlap DESC, same_as) = 1)
QUALIFY row_number() OVER (PARTITION BY seq, same_as ORDER BY overlap DESC, episode_id) = 1;

CREATE TEMP TABLE rater_episodes AS FROM matched(false);

CREATE TEMP TABLE matched_episodes AS
FROM rater_episodes ANTI JOIN decided USING (clip_id) UNION ALL FROM matched(true);

-- What the raters of an episode say together, once all who were asked are done.
CREATE TEMP TABLE rater_verdicts AS
SELECT key, clip_id, same_as AS episode_id, count(*) = any_value(n_raters) AS seen_by_all,
       seen_by_all AND count(DISTINCT label) <= 1 AND count(label) IN (0, count(*)) AS label_agreed,
       seen_by_all AND count(peak_frame) IN (0, count(*))
           AND frames_agree(neutral_s) AND frames_agree(onset_s) AND frames_agree(peak_s)
           AND frames_agree(peak_end_s) AND frames_agree(offset_s) AS frames_agreed,
       min(label) AS label, middle_frames(e) AS key_frames
FROM matched_episodes e WHERE kind = 'mark' AND n_raters >= getvariable('raters_per_clip') GROUP BY key, clip_id, same_as;

-- A source of 'disputed' means that the raters differ, so the label or the frames are open.
CREATE TEMP TABLE episode_outcomes AS
WITH judged AS (
    SELECT DISTINCT clip_id FROM finished_accounts WHERE kind = 'adjudication' OR n_raters >= getvariable('raters_per_clip')
), own AS (
    SELECT key, clip_id, label, key_frames_of(c) AS key_frames FROM some_clips c
), sourced AS (
    SELECT own.key, clip_id, episode_id,
           CASE WHEN e.kind = 'adjudication' AND e.label IS NOT NULL THEN {source: 'adjudicator', value: e.label}
                WHEN NOT r.label_agreed THEN {source: 'disputed', value: NULL}
                WHEN r.label IS NOT NULL THEN {source: 'raters', value: r.label}
                WHEN own.label IS NOT NULL THEN {source: 'dataset', value: own.label} END AS said,
           CASE WHEN e.kind = 'adjudication' AND any_frame(e) THEN {source: 'adjudicator', value: key_frames_of(e)}
                WHEN NOT r.frames_agreed THEN {source: 'disputed', value: NULL}
                WHEN any_frame(r.key_frames) THEN {source: 'raters', value: r.key_frames}
                WHEN e.n_episodes = 1 AND any_frame(own.key_frames) THEN {source: 'dataset', value: own.key_frames}
           END AS shown
    FROM (FROM matched_episodes WHERE leads) e SEMI JOIN judged USING (clip_id) JOIN own USING (clip_id)
         LEFT JOIN rater_verdicts r USING (clip_id, episode_id)
)
SELECT key, clip_id, episode_id, said.value AS label, unnest(shown.value), said.source AS label_source,
       shown.source AS frames_source
FROM sourced
UNION ALL
SELECT key, clip_id, 'dataset', label, unnest(key_frames), if(label IS NULL, NULL, 'dataset'),
       if(any_frame(key_frames), 'dataset', NULL)
FROM own ANTI JOIN judged USING (clip_id);

CREATE TEMP TABLE decisions AS
SELECT * REPLACE (nullif(label_source, 'disputed') AS label_source, nullif(frames_source, 'disputed') AS frames_source)
FROM episode_outcomes ANTI JOIN exclusions USING (clip_id)
WHERE label IS NOT NULL OR nullif(frames_source, 'disputed') IS NOT NULL;

-- Clips that wait for a reviewer: the raters differ on something that is not decided, or one of them marked the clip
-- again after it was decided.
CREATE TEMP TABLE disputes AS
SELECT key, clip_id,
       CASE WHEN NOT bool_and(seen_by_all) THEN 'episodes' WHEN NOT bool_and(label_agreed) THEN 'label' ELSE 'frames' END
           AS reason
FROM rater_verdicts ANTI JOIN decided USING (clip_id) ANTI JOIN exclusions USING (clip_id)
WHERE NOT (label_agreed AND frames_agreed) GROUP BY key, clip_id
UNION ALL
SELECT key, clip_id, min(reason) FROM (
    SELECT key, clip_id, 'marked again' AS reason FROM accounts a JOIN decided USING (clip_id)
    WHERE a.kind = 'mark' AND a.seq > decided.seq
    UNION ALL
    SELECT key, clip_id, if(label_source = 'disputed', 'label', 'frames')
    FROM episode_outcomes SEMI JOIN decided USING (clip_id)
    WHERE label_source = 'disputed' OR (frames_source = 'disputed' AND label IS DISTINCT FROM 'neutral')
) ANTI JOIN exclusions USING (clip_id) GROUP BY key, clip_id;
