-- What agreement is counted from, after fold_clips.sql. Excluded clips do not count.

CREATE TEMP TABLE counted_episodes AS
SELECT e.*, list_contains(taken, 'label') AS label_taken,
       1000 * list_min([abs(suggested - peak_s) FOR suggested IN suggested_peaks_s]) AS ms_from_suggestion
FROM rater_episodes e JOIN clip_states USING (clip_id) WHERE NOT excluded;

CREATE TEMP TABLE label_votes AS
SELECT key, dataset, list_sort(coalesce(list(label) FILTER (label IS NOT NULL), [])) AS labels,
       list_sort(coalesce(list(label) FILTER (label IS NOT NULL AND NOT label_taken), [])) AS own_labels,
       count(*) < any_value(n_raters) AS unmatched
FROM counted_episodes GROUP BY key, dataset, clip_id, same_as;

CREATE TEMP TABLE label_pairs AS
SELECT a.key, a.dataset, a.rater AS first, b.rater AS second, a.label AS first_label, b.label AS second_label
FROM counted_episodes a JOIN counted_episodes b USING (clip_id, same_as)
WHERE a.rater < b.rater AND a.label IS NOT NULL AND b.label IS NOT NULL AND NOT a.label_taken AND NOT b.label_taken;

CREATE TEMP TABLE frame_pairs AS
SELECT key, dataset, first, second, name, list_contains(taken, name || '_frame') AS accepted, abs(frames) AS frames,
       round(1000 * abs(seconds), 3) AS ms
FROM (SELECT a.key, a.dataset, a.rater AS first, b.rater AS second, a.taken || b.taken AS taken,
             unnest(['neutral', 'onset', 'peak', 'peak_end', 'offset']) AS name,
             unnest([a.neutral_frame - b.neutral_frame, a.onset_frame - b.onset_frame, a.peak_frame - b.peak_frame,
                     a.peak_end_frame - b.peak_end_frame, a.offset_frame - b.offset_frame]) AS frames,
             unnest([a.neutral_s - b.neutral_s, a.onset_s - b.onset_s, a.peak_s - b.peak_s,
                     a.peak_end_s - b.peak_end_s, a.offset_s - b.offset_s]) AS seconds
      FROM counted_episodes a JOIN counted_episodes b USING (clip_id, same_as)
      WHERE a.rater < b.rater AND a.n_frames > 1)
WHERE frames IS NOT NULL;

CREATE TEMP TABLE suggestion_uses AS
SELECT key, dataset, rater, suggestion = 'accepted' AS accepted,
       if(NOT list_contains(taken, 'peak_frame'), ms_from_suggestion, NULL) AS own_peak_ms
FROM counted_episodes WHERE n_frames > 1;

CREATE TEMP TABLE marking_times AS
SELECT key, split_part(clip_id, '/', 1) AS dataset, rater, seconds FROM finished_accounts WHERE kind = 'mark';
