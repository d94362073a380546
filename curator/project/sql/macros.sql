-- Rules that the fold and the queries share.

-- A number for a content hash. It is much quicker to look for than the hash itself.
CREATE MACRO key_of(content_hash) AS (hash(content_hash::VARCHAR) >> 1)::BIGINT;

-- An event is only ever replaced by one about the same content.
CREATE MACRO live_in(log) AS TABLE
FROM query_table(log) e
     ANTI JOIN (FROM query_table(log) WHERE conflict = 0) later ON later.key = e.key AND later.replaces = e.id
WHERE conflict = 0;

CREATE MACRO frames_agree(seconds) AS coalesce(max(seconds) - min(seconds) <= 0.2 + 1e-6, true);

CREATE MACRO any_frame(r) AS
coalesce(r.neutral_frame, r.onset_frame, r.peak_frame, r.peak_end_frame, r.offset_frame) IS NOT NULL;

CREATE MACRO key_frames_of(r) AS
{neutral_frame: r.neutral_frame, onset_frame: r.onset_frame, peak_frame: r.peak_frame,
 peak_end_frame: r.peak_end_frame, offset_frame: r.offset_frame};

-- Over the raters of an episode. quantile_disc takes the lower of two middle values.
CREATE MACRO middle_frames(r) AS
{neutral_frame: quantile_disc(r.neutral_frame, 0.5), onset_frame: quantile_disc(r.onset_frame, 0.5),
 peak_frame: quantile_disc(r.peak_frame, 0.5), peak_end_frame: quantile_disc(r.peak_end_frame, 0.5),
 offset_frame: quantile_disc(r.offset_frame, 0.5)};
