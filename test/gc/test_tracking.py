"""What happens where the kernel refuses to track writes."""

import support

INCREMENTAL = {"GC_ENABLE_INCREMENTAL": 1}


def test_auto_falls_back_to_ordinary_mode_and_says_so():
    result = support.run([support.build("test/gc/sandboxed_main")], env=INCREMENTAL)
    assert (result.returncode, result.stdout) == (0, "ordinary none userfaultfd\n")
    assert "no way to track writes" in result.stderr


def test_an_explicit_backend_is_an_error_only_when_it_is_needed():
    program = support.build("test/gc/sandboxed_main", gc_dirty_tracking_backend="soft_dirty")
    assert support.output([program]) == "ordinary none soft_dirty\n"
    result = support.run([program], env=INCREMENTAL)
    assert result.returncode == 1
    assert "the kernel refuses the soft_dirty backend: Operation not permitted" in result.stderr
