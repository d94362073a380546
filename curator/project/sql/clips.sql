-- Clips, their frames and their faces, with people's corrections applied.

CREATE OR REPLACE VIEW live_events AS
SELECT * FROM events
WHERE conflict = 0 AND id NOT IN (SELECT replaces FROM events WHERE conflict = 0 AND replaces IS NOT NULL);

-- An event belongs to the clip that it names while that clip's content is unchanged. Otherwise it follows
-- the content to the one clip that has it now, in its own dataset if possible.
CREATE OR REPLACE VIEW clip_events AS
WITH candidates AS (
    SELECT e.*, c.clip_id,
           CASE WHEN c.clip_id = e.target THEN 0 WHEN c.dataset = split_part(e.target, '/', 1) THEN 1 ELSE 2 END
               AS distance
    FROM live_events e JOIN stored_clips c USING (content_hash)
), placed AS (
    SELECT * FROM candidates
    QUALIFY count(*) OVER (PARTITION BY content_hash, kind, id ORDER BY distance) = 1
)
SELECT * EXCLUDE (distance) FROM placed
QUALIFY row_number() OVER (
    PARTITION BY content_hash, kind, clip_id, if(kind = 'mark', author, '') ORDER BY distance, seq DESC) = 1;

-- A track is made for what a person asked, or else for what the layout says of the clip.
CREATE OR REPLACE VIEW corrected_clips AS
SELECT c.*, coalesce(v.payload, CASE WHEN two_views THEN '{"find": "side"}' WHEN may_be_sideways THEN '{"find": "rotation"}'
                                     WHEN NOT has_neutral THEN '{"neutral": false}' ELSE '' END) AS correction
FROM stored_clips c LEFT JOIN (FROM clip_events WHERE kind = 'view') v USING (clip_id, content_hash);

CREATE OR REPLACE VIEW tracks AS
SELECT c.clip_id, c.has_neutral, t.*
FROM corrected_clips c JOIN stored_tracks t USING (dataset, content_hash, correction);

-- MTCNN's left, top, width and height, for one frame after another.
CREATE OR REPLACE VIEW boxes AS
SELECT dataset, clip_id, boxes FROM corrected_clips JOIN stored_boxes USING (dataset, content_hash, correction);

CREATE OR REPLACE VIEW clip_records AS
SELECT c.*, t.n_found,
       coalesce(t.rotation, (nullif(correction, '') ->> 'rotation')::INT, if(may_be_sideways, NULL, 0)) AS rotation,
       coalesce(t.side, nullif(correction, '') ->> 'side', if(may_be_sideways, NULL, 'both')) AS side
FROM corrected_clips c LEFT JOIN stored_tracks t USING (dataset, content_hash, correction);

CREATE OR REPLACE VIEW exclusions AS
SELECT clip_id, author, payload ->> 'note' AS note
FROM clip_events WHERE kind = 'exclusion' AND (payload ->> 'excluded') = 'true';

CREATE OR REPLACE VIEW clips AS
SELECT dataset, clip_id, subject, label, n_frames, path, content_hash, width, height, rotation, side, n_found,
       clip_id IN (SELECT clip_id FROM exclusions) AS excluded, details
FROM clip_records;

CREATE OR REPLACE VIEW subjects AS
SELECT dataset, subject, n_clips, coalesce(details, MAP {}) AS details
FROM (SELECT dataset, subject, count(*) AS n_clips FROM stored_clips WHERE subject IS NOT NULL GROUP BY ALL)
     LEFT JOIN stored_subjects USING (dataset, subject);

CREATE OR REPLACE VIEW action_units AS SELECT clip_id, unnest(action_units, recursive := true) FROM stored_clips;

CREATE OR REPLACE VIEW phases AS SELECT clip_id, unnest(phases, recursive := true) FROM stored_clips;

CREATE OR REPLACE VIEW ratings AS SELECT clip_id, unnest(ratings, recursive := true) FROM stored_clips;

CREATE OR REPLACE VIEW frames AS
SELECT clip_id, unnest(range(n_frames)) AS frame, unnest(times) AS time_s FROM stored_clips;

CREATE OR REPLACE VIEW faces AS
SELECT clip_id, frame, points IS NOT NULL AND len(points) > 0 AS found, nullif(points, []) AS points, movement
FROM (SELECT clip_id, unnest(range(len(points))) AS frame, unnest(points) AS points, unnest(movement) AS movement
      FROM tracks);

CREATE OR REPLACE VIEW suggestions AS
SELECT clip_id, unnest(suggestions, recursive := true) FROM tracks;

CREATE OR REPLACE VIEW samples AS
SELECT * EXCLUDE (crop, points, reference_points, kind, files, times, checksums) FROM stored_samples;
