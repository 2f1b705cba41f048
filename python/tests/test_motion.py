"""Files, kinematics and the models that are learned from motion."""

import base64
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import quatkern as qk
from scipy.spatial.transform import Rotation, Slerp
from support import close, cluster, rotations, same_rotations

R, turn = Rotation.from_quat, Rotation.from_rotvec
WALK = Path(__file__).with_name("walk.bvh")


def test_bvh_keeps_the_digits_of_its_text():
    numbers = np.loadtxt(WALK.read_text().splitlines()[-61:])
    walk = qk.read_motion(WALK)
    assert walk.names[3] == "LeftFoot" and list(walk.parents) == [-1, 0, 1, 2, 0, 4, 5]
    same_rotations(walk.rotations, Rotation.from_euler("ZXY", numbers[:, 3:].reshape(61, 7, 3), degrees=True))
    close(walk.translations[:, 0], numbers[:, :3], 0)
    close(walk.translations[:, 2], np.tile([0, -43, 0], (61, 1)), 0)
    close(walk.times, np.arange(61) * 0.0333333, 1e-5)
    close(qk.read_motion(str(WALK), scalar_first=True).rotations[..., 0], walk.rotations[..., 3], 0)


def test_bvh_at_another_rate():
    walk, slow = qk.read_motion(WALK), qk.read_motion(WALK, rate=7)
    close(slow.times, np.arange(15) / 7)
    same_rotations(slow.rotations[:-1, 2], Slerp(walk.times, R(walk.rotations[:, 2]))(slow.times[:-1]))


def test_bvh_as_windows_saves_it(tmp_path):
    path = tmp_path / "Gehen ü.txt"
    path.write_text(WALK.read_text().replace("Frames: 61", "Frames: 60"), "utf-16", newline="\r\n")
    with pytest.warns(UserWarning, match="announces 60 frames"):
        close(qk.read_motion(path).rotations, qk.read_motion(WALK).rotations, 0)


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(FileNotFoundError):
        qk.read_motion(tmp_path / "missing.bvh")
    (tmp_path / "bad.bvh").write_text(WALK.read_text().replace("OFFSET 9", "OFFSET nine"))
    with pytest.raises(ValueError, match=r"bad\.bvh: line 8"):
        qk.read_motion(tmp_path / "bad.bvh")
    with pytest.raises(ValueError, match="over the limit"):
        qk.read_motion(WALK, rate=1e12)


def test_gltf(rng, tmp_path):
    times, keys = np.float32([0.5, 1, 2]), np.float32(rotations(rng, 3))
    data = times.tobytes() + keys.tobytes()
    channel = {"sampler": 0, "target": {"node": 0, "path": "rotation"}}
    gltf = {
        "asset": {"version": "2.0"},
        "nodes": [{"name": "hand", "translation": [1, 2, 3]}, {"name": "arm", "children": [0], "scale": [2] * 3}],
        "buffers": [{"byteLength": 60, "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 60}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 3, "type": "VEC4"},
        ],
        "animations": [
            {"name": name, "channels": [channel], "samplers": [{"input": 0, "output": 1, "interpolation": name}]}
            for name in ("STEP", "LINEAR")
        ],
    }
    path = tmp_path / "arm.gltf"
    path.write_text(json.dumps(gltf))
    with pytest.raises(ValueError, match=r"animation must be .*\['STEP', 'LINEAR'\]"):
        qk.read_motion(path)
    stepped, even = qk.read_motion(path, 0), qk.read_motion(path, "LINEAR", rate=10)
    assert stepped.names == ("arm", "hand") and stepped.rotations.dtype == np.float32
    close(stepped.times, times, 0)
    same_rotations(stepped.rotations[:, 1], keys, 1e-6)
    same_rotations(even.rotations[:, 1], Slerp(times, R(keys))(np.linspace(0.5, 2, 16)), 1e-6)
    placed = qk.local_to_model(even.parents, even.rotations, even.translations, even.scales)
    close(placed.translations[:, 1], np.tile([2, 4, 6], (16, 1)), 1e-6)


@pytest.mark.parametrize(("dtype", "tolerance"), [("f8", 1e-12), ("f4", 1e-5)])
def test_kinematics(rng, dtype, tolerance):
    parents, local = [-1, 0, 1, 0, -1, 2], rotations(rng, 2, 11, 6).round(4).astype(dtype)
    offsets = np.float32(rng.normal(size=(6, 3)))
    model = qk.local_to_model(parents, local, offsets)
    placed = {-1: (Rotation.identity(), np.zeros((2, 11, 3)))}
    for joint, parent in enumerate(parents):
        above, origin = placed[parent]
        placed[joint] = (above * R(np.float64(local[:, :, joint])), origin + above.apply(np.float64(offsets[joint])))
        same_rotations(model.rotations[:, :, joint], placed[joint][0], tolerance)
        close(model.translations[:, :, joint], placed[joint][1], tolerance)
    back = qk.model_to_local(parents, np.roll(model.rotations, 1, -1), *model[1:], scalar_first=True)
    same_rotations(np.roll(back.rotations, -1, -1), np.float64(local), tolerance)
    close(back.translations[1, 5], offsets, tolerance)
    assert model.translations.dtype == dtype


def tangents(poses):
    """Each joint's half-angle vector about its mean."""
    return (R(poses).mean(axis=0).inv() * R(poses)).as_rotvec() / 2


def test_joint_models(rng):
    poses = cluster(rng, 200, 3)
    models, logs = qk.JointModels.fit(poses), tangents(poses)[:, 1]
    covariance = logs.T @ logs / 199
    same_rotations(np.array(models.joint(1)["mean"]), R(poses[:, 1]).mean(), 1e-6)
    close(models.joint(1)["deviations"], np.sqrt(np.linalg.eigvalsh(covariance))[::-1], 1e-6)
    distances = np.sqrt(np.sum(logs @ np.linalg.inv(covariance) * logs, -1))
    close(qk.mahalanobis_distance(models, poses)[:, 1], distances, 1e-4)
    wild = rotations(rng, 4, 5, 3)
    assert qk.within_limits(models, poses).all() and not qk.within_limits(models, wild).all()
    assert qk.within_limits(models, qk.project_to_limits(models, wild)).all()
    close(qk.JointModels.fit(np.roll(poses, 1, -1), scalar_first=True).parameters(), models.parameters(), 0)


def test_blend_spaces(rng):
    poses, numbers, aims = cluster(rng, 6, 4), rng.normal(size=(6, 2)), rotations(rng, 6, 1)
    for inputs in [(numbers, None), (None, aims), (numbers, aims)]:
        space = qk.BlendSpace.fit(poses, *inputs)
        same_rotations(qk.blend_space_poses(space, *inputs), poses, 1e-4)
        close(qk.blend_space_weights(space, *inputs, method="sasquatch"), np.eye(6), 1e-3)


def test_eigenpostures(rng):
    poses = cluster(rng, 100, 4)
    postures, logs = qk.Eigenpostures.fit(poses, max_components=5), tangents(poses).reshape(100, 12)
    left, sizes, right = np.linalg.svd(logs - logs.mean(0), full_matrices=False)
    coefficients = qk.encode_postures(postures, poses)
    close(abs(coefficients), abs(left * sizes)[:, :5], 1e-5)
    kept = (logs.mean(0) + (left * sizes)[:, :5] @ right[:5]).reshape(100, 4, 3)
    same_rotations(qk.decode_postures(postures, coefficients), R(poses).mean(axis=0) * turn(2 * kept), 1e-5)
    same_rotations(qk.project_postures(postures, poses), R(poses).mean(axis=0) * turn(2 * kept), 1e-5)
    close(postures.error_curve()[5], np.sqrt(np.sum(sizes[5:] ** 2) / 400), 1e-6)
    assert qk.Eigenpostures.fit(poses, left_out=[0]).component_count == 9


def test_parameters_name_their_model_and_load_again(rng, tmp_path):
    poses = cluster(rng, 9, 2)
    models = qk.JointModels.fit(poses), qk.BlendSpace.fit(poses, np.c_[0:9]), qk.Eigenpostures.fit(poses)
    for tag, model in enumerate(models, 1):
        model.parameters().tofile(tmp_path / "model")
        stored = np.fromfile(tmp_path / "model", np.float32)
        assert stored[0] == tag and model.joint_count == 2
        for copy in (type(model).from_parameters(stored), pickle.loads(pickle.dumps(model))):
            close(copy.parameters(), stored, 0)
