-- Views of the stored files alone. Nothing that people decide changes them.

CREATE VIEW subjects AS
SELECT dataset, subject, n_clips, coalesce(details, MAP {}) AS details
FROM (SELECT dataset, subject, count(*) AS n_clips FROM stored_clips WHERE subject IS NOT NULL GROUP BY ALL)
     LEFT JOIN stored_subjects USING (dataset, subject);

CREATE VIEW action_units AS SELECT clip_id, unnest(action_units, recursive := true) FROM stored_clips;

CREATE VIEW phases AS SELECT clip_id, unnest(phases, recursive := true) FROM stored_clips;

CREATE VIEW ratings AS SELECT clip_id, unnest(ratings, recursive := true) FROM stored_clips;

CREATE VIEW frames AS
SELECT clip_id, unnest(range(n_frames)) AS frame, unnest(times) AS time_s FROM stored_clips;

CREATE VIEW samples AS
SELECT * EXCLUDE (crop, points, reference_points, kind, files, times, checksums) FROM stored_samples;
