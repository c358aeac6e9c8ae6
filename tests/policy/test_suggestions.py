import pytest

from incguard.policy.suggestions import Prefix, find_prefix


@pytest.mark.parametrize(
    ("folder", "names", "others", "expected"),
    [
        ("cl/", "ClA.cpp", "Clock.h", Prefix("Cl[!a-z]*", True)),
        ("cl/", "cl_a.c cl_a.h main.c", "", Prefix("cl[!a-z]*", True)),
        ("reference/", "RefA.cpp RefB.cpp Abs.hpp", "", Prefix("Ref[!a-z]*", False)),
        ("gpu_fsa/", "GpuFsaA.h GpuFsaB.h", "GpuInfo.h", Prefix("GpuFsa[!a-z]*", True)),
        ("be1/", "Be1A.h", "Be12A.h", Prefix("Be1[!a-z0-9]*", True)),
        ("acl/", "ArmA.h ArmB.h ArmC.h", "", Prefix("Arm[!a-z]*", True)),
        ("common/", "Util.h Util.cpp", "", None),
        ("cl/", "ClA.h One.h Two.h", "", None),
        ("cl/", "ClA.h ClB.h", "ClShared.h", None),
        ("cl/", "cl_a.h", "cl_tools/x.h", None),
    ],
)
def test_the_prefix_of_a_folder(folder, names, others, expected):
    own = [folder + name for name in names.split()]
    assert find_prefix(folder, own, [f"other/{name}" for name in others.split()]) == expected
