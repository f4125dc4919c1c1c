import numpy as np
import pytest
import rapier3d as rapier

from engine.physics.readout import read_bodies


def test_the_packed_set_reads_as_each_body_does():
    solver, rng, handles = rapier.PhysicsWorld(), np.random.default_rng(0), []
    for n in range(40):
        handles.append(
            handle := solver.add_body((rapier.RigidBody.fixed if n % 7 == 3 else rapier.RigidBody.dynamic)())
        )
        body = solver.rigid_bodies[handle]
        body.translation, body.linvel, body.angvel = map(tuple, rng.normal(size=(3, 3)) * 9)
        body.ccd_enabled = body.allow_fast_rotation = n % 2 == 0
        for _ in range(300 if n == 20 else n % 4):
            solver.add_collider(rapier.Collider.ball(0.1), handle)
    solver.step()
    for n in (30, 8, 2):
        solver.remove_body(handles.pop(n))
    for handle in handles[::5]:
        solver.rigid_bodies[handle].sleep()
    numbers = read_bodies(solver.rigid_bodies)
    for handle in handles:
        body, own = solver.rigid_bodies[handle], numbers[handle.index]
        assert own[:7] == pytest.approx(np.frombuffer(body.position.to_bytes()[-28:], "<f4"))
        assert own[7:13] == pytest.approx([*body.linvel.to_tuple(), *body.angvel.to_tuple()])
        assert bool(own[13]) == body.is_sleeping
