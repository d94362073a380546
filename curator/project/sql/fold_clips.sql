-- Where each clip stands, after fold_marks.sql. `some_tracks` holds the same contents' tracks, without landmarks.

CREATE TEMP TABLE clip_states AS
WITH corrected AS (
    -- A track is made for what a person asked, or else for what the layout says of the clip.
    SELECT c.*, coalesce(v.payload, CASE WHEN two_views THEN '{"find": "side"}'
                                         WHEN may_be_sideways THEN '{"find": "rotation"}'
                                         WHEN NOT has_neutral THEN '{"neutral": false}' ELSE '' END) AS correction
    FROM some_clips c LEFT JOIN (FROM clip_events WHERE kind = 'view') v USING (clip_id)
), settled AS (
    SELECT clip_id, list_sort(list_distinct(list(label))) AS decided_labels,
           bool_or(label = 'neutral' OR peak_frame IS NOT NULL) AS ready
    FROM decisions WHERE label IS NOT NULL GROUP BY clip_id
), marked AS (
    SELECT clip_id, map(list(rater), list(status)) AS statuses,
           count(*) FILTER (status IN ('done', 'unusable')) AS n_finished,
           list({rater: rater, saved_at: saved_at}) FILTER (status = 'draft') AS drafts
    FROM accounts WHERE kind = 'mark' GROUP BY clip_id
)
SELECT c.key, dataset, clip_id, subject, label, n_frames, path, content_hash, c.width, c.height,
       coalesce(t.rotation, (nullif(correction, '') ->> 'rotation')::INT, if(may_be_sideways, NULL, 0)) AS rotation,
       coalesce(t.side, nullif(correction, '') ->> 'side', if(may_be_sideways, NULL, 'both')) AS side,
       n_found, clip_id IN (SELECT clip_id FROM exclusions) AS excluded, details, correction, has_neutral,
       label IS NOT NULL AND peak_frame IS NOT NULL AS annotated,
       list_min([s.confidence FOR s IN suggestions]) AS confidence,
       [times[s.peak_frame + 1] FOR s IN suggestions] AS suggested_peaks_s,
       decided_labels, coalesce(ready, false) AS ready,
       clip_id IN (SELECT clip_id FROM disputes) AS disputed, clip_id IN (SELECT clip_id FROM decided) AS adjudicated,
       statuses, coalesce(n_finished, 0) AS n_finished, drafts, adjudicator, last_seq
FROM corrected c LEFT JOIN some_tracks t USING (dataset, content_hash, correction)
     LEFT JOIN settled USING (clip_id) LEFT JOIN marked USING (clip_id)
     LEFT JOIN (SELECT clip_id, rater AS adjudicator FROM accounts WHERE kind = 'adjudication') USING (clip_id)
     LEFT JOIN (SELECT clip_id, max(seq) AS last_seq FROM clip_events GROUP BY clip_id) USING (clip_id);
