-- Views of the folded tables: clips, faces and marks, with what people decided applied.

CREATE VIEW events AS SELECT * EXCLUDE (key) FROM folded.events;

CREATE VIEW project_events AS
SELECT * EXCLUDE (key) FROM live_in('folded.events') WHERE key = key_of('');

CREATE VIEW clip_events AS SELECT * EXCLUDE (key) FROM folded.clip_events;

CREATE VIEW exclusions AS SELECT * EXCLUDE (key) FROM folded.exclusions;

CREATE VIEW accounts AS SELECT * EXCLUDE (key) FROM folded.accounts;

CREATE VIEW finished_accounts AS FROM accounts WHERE status IN ('done', 'unusable');

CREATE VIEW episode_outcomes AS SELECT * EXCLUDE (key) FROM folded.episode_outcomes;

CREATE VIEW decisions AS SELECT * EXCLUDE (key) FROM folded.decisions;

CREATE VIEW disputes AS SELECT * EXCLUDE (key) FROM folded.disputes;

CREATE VIEW marks AS
SELECT clip_id, rater, unnest(episodes, recursive := true), status FROM accounts WHERE kind = 'mark';

CREATE VIEW clips AS
SELECT dataset, clip_id, subject, label, n_frames, path, content_hash, width, height, rotation, side, n_found,
       excluded, details
FROM folded.clip_states;

CREATE VIEW clip_records AS
SELECT c.*, correction, n_found, rotation, side
FROM folded.clips c JOIN folded.clip_states USING (key, clip_id);

CREATE VIEW corrected_clips AS SELECT * EXCLUDE (key, n_found, rotation, side) FROM clip_records;

CREATE VIEW tracks AS
SELECT c.clip_id, c.has_neutral, t.*
FROM folded.clip_states c JOIN stored_tracks t USING (dataset, content_hash, correction);

-- MTCNN's left, top, width and height, for one frame after another.
CREATE VIEW boxes AS
SELECT dataset, clip_id, boxes FROM folded.clip_states JOIN stored_boxes USING (dataset, content_hash, correction);

CREATE VIEW faces AS
SELECT clip_id, frame, points IS NOT NULL AND len(points) > 0 AS found, nullif(points, []) AS points, movement
FROM (SELECT clip_id, unnest(range(len(points))) AS frame, unnest(points) AS points, unnest(movement) AS movement
      FROM tracks);

CREATE VIEW suggestions AS
SELECT clip_id, unnest(suggestions, recursive := true) FROM tracks;

CREATE VIEW findings AS
FROM stored_findings
UNION ALL
SELECT DISTINCT dataset, clip_id, path, 'stale-mark', 'warning',
       'The file changed after it was marked, so that mark is kept but not used. Mark the clip again.', NULL, NULL
FROM folded.clip_states JOIN folded.unplaced_marks USING (clip_id)
WHERE statuses[author] IS NULL AND author IS DISTINCT FROM adjudicator;
