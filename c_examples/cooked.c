/* C99: loads a cooked clip in place, and plays it with its curves and markers.
 *
 * With no argument it first cooks a clip of its own, as a build step would, and checks the result.
 * Given a file, such as one from `quatkern cook`, it plays that. */
#include <math.h>
#include <quatkern.h>
#include <stdio.h>
#include <stdlib.h>

enum { JOINTS = 3, FRAMES = 61, RATE = 30, FOOTFALL = 7, MOST_STEPS = 100000 };
static const float TOLERANCE = 1e-4f, SKIN_DISTANCE = 0.03f;

typedef struct {
    float rotation[4], translation[3], scale[3];
} Bone;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void check(qk_status status) { require(status == QK_OK, qk_status_message(status)); }

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    require(memory != NULL, "calloc");
    return memory;
}

/* Half the angle by which each joint of a leg has swung. */
static double swing(double time) { return 0.3 * sin(acos(-1.0) * time); }

/* Writes a loop of two seconds, with a foot contact as a curve and its start as a marker. */
static void cook_into(FILE *file) {
    Bone frames[FRAMES][JOINTS];
    for (int frame = 0; frame < FRAMES; ++frame) {
        const double half = swing((double)frame / RATE);
        const Bone bone = {{(float)sin(half), 0, 0, (float)cos(half)}, {0, -0.4f, 0}, {1, 1, 1}};
        for (int joint = 0; joint < JOINTS; ++joint) frames[frame][joint] = bone;
    }
    const Bone *first = frames[0];
    const qk_transforms rest =
        qk_transforms_fields(first->rotation, first->translation, first->scale, sizeof(Bone));
    const int32_t parents[JOINTS] = {QK_NO_PARENT, 0, 1};
    qk_skeleton *skeleton;
    check(qk_skeleton_create(JOINTS, &skeleton, parents, rest, NULL));

    qk_clip *source, *cooked;
    qk_clip_options options;
    check(qk_clip_options_init(&options, sizeof options));
    options.ends = QK_ENDS_LOOP;
    check(qk_clip_create_from_frames(FRAMES, JOINTS, &source, qk_poses_of(rest, sizeof frames[0]),
                                     RATE, &options, NULL));
    const float times[] = {0, 0.5f, 1.5f}, planted[] = {0, 1, 0};
    const qk_curve_track contact = {.size = sizeof contact,
                                    .curve_count = 1,
                                    .interpolation = QK_INTERPOLATION_STEP,
                                    .key_count = 3,
                                    .times = qk_floats_array(times),
                                    .values = qk_float_grid_per_row(planted)};
    const qk_marker footfall = {0.5, FOOTFALL};
    check(qk_clip_set_curves(1, source, &contact, NULL));
    check(qk_clip_set_markers(1, source, &footfall, NULL));

    const void *bytes;
    size_t size;
    check(qk_clip_cook(&cooked, source, skeleton, TOLERANCE, SKIN_DISTANCE, NULL, NULL));
    check(qk_clip_bytes(&bytes, &size, cooked));
    require(fwrite(bytes, 1, size, file) == size, "writing the file");
    qk_clip_destroy(cooked);
    qk_clip_destroy(source);
    qk_skeleton_destroy(skeleton);
}

static void *read_all(FILE *file, size_t *size) {
    require(fseek(file, 0, SEEK_END) == 0 && ftell(file) >= 0, "finding the file's size");
    *size = (size_t)ftell(file);
    void *bytes = allocate(*size, 1);
    rewind(file);
    require(fread(bytes, 1, *size, file) == *size, "reading the file");
    return bytes;
}

/* Plays for twice the clip's length, which needs no skeleton. */
static void play(const qk_clip *clip, int is_own) {
    const size_t joints = qk_clip_joint_count(clip), curves = qk_clip_curve_count(clip);
    const size_t scratch_size = qk_scratch_size(joints, 0), room = 2 * qk_clip_marker_count(clip);
    void *scratch = allocate(scratch_size, 1);
    Bone *pose = allocate(joints, sizeof *pose);
    float *values = allocate(curves, sizeof *values);
    qk_passed_marker *passed = allocate(room, sizeof *passed);
    const qk_transforms_mut bones =
        qk_transforms_mut_fields(pose->rotation, pose->translation, pose->scale, sizeof *pose);

    double time, next;
    const qk_indices first_clip = {0};
    const qk_playback playback = qk_playback_of(&clip, 1, first_clip, qk_floats_doubles(&time));
    const int steps = (int)fmin(2 * qk_clip_duration(clip) * RATE + 0.5, MOST_STEPS);
    size_t markers = 0;
    for (int step = 0; step < steps || step == 0; ++step) {
        size_t count;
        time = (double)step / RATE;
        next = (double)(step + 1) / RATE;
        check(qk_sample(QK_FASTEST, 1, joints, qk_poses_mut_of(bones, 0), NULL, playback, scratch,
                        scratch_size, NULL));
        check(qk_sample_curves(QK_FASTEST, 1, curves,
                               qk_float_grid_mut_of(qk_floats_mut_array(values), 0), playback,
                               NULL));
        check(qk_passed_markers(QK_FASTEST, 1, room, passed, &count, playback,
                                qk_floats_doubles(&next), NULL));
        for (size_t i = 0; i < count; ++i, ++markers) {
            printf("marker %u at %.2f s\n", (unsigned)passed[i].id, passed[i].time);
        }
        if (is_own) {
            const float *hip = pose[0].rotation;
            const double miss = 2 * fabs(atan(hip[0] / hip[3]) - swing(time));
            require(miss * SKIN_DISTANCE <= TOLERANCE, "the hip is within the tolerance");
            require(values[0] == ((step + 15) % 60 >= 30), "the foot is planted for a second");
        }
    }
    require(!is_own || markers == 2, "the foot falls once a lap");
    printf("played %zu joints and %zu curves; at %.2f s, joint 0 is at %.3f %.3f %.3f\n", joints,
           curves, time, pose->translation[0], pose->translation[1], pose->translation[2]);
    free(passed);
    free(values);
    free(pose);
    free(scratch);
}

int main(int count, char **arguments) {
    require(count <= 2, "usage: cooked_c [FILE.qkclip]");
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : tmpfile();
    require(file != NULL, "opening the file");
    if (count < 2) cook_into(file);
    size_t size;
    void *bytes = read_all(file, &size);
    fclose(file);

    /* The clip reads these bytes where they are, so they must outlive it. */
    qk_clip *clip;
    check(qk_clip_from_bytes_in_place(size, &clip, bytes, NULL));
    printf("loaded a cooked clip of %zu bytes and %.2f s\n", size, qk_clip_duration(clip));
    play(clip, count < 2);
    qk_clip_destroy(clip);

    const qk_status status = qk_clip_from_bytes(size - 1, &clip, bytes, NULL);
    printf("without its last byte: %s\n", qk_status_message(status));
    require(status == QK_ERROR_TRUNCATED, "a file that is cut short is refused");
    free(bytes);
    return EXIT_SUCCESS;
}
