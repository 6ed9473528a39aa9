"""What the model of headers learns first: docs/format-header.md."""

from .datagram import VALUES

EXPRESSIONS = """happy angry sad relaxed surprised neutral aa ih ou ee oh blink blinkLeft lookUp
    lookDown Joy Angry Sorrow Fun Neutral Blink_L""".split()
HUMANOID = """chest head hips leftEye leftFoot leftHand leftIndexDistal leftIndexIntermediate
    leftIndexProximal leftLittleDistal leftLowerArm leftLowerLeg leftMiddleDistal leftRingDistal
    leftShoulder leftThumbDistal leftThumbMetacarpal leftToes leftUpperArm leftUpperLeg neck
    rightEye spine upperChest""".split()
BONES = """root pelvis spine_01 spine_02 spine_03 clavicle_l upperarm_l lowerarm_l hand_l index_01_l
    index_02_l index_03_l middle_01_l pinky_01_l ring_01_l thumb_01_l clavicle_r neck_01 head
    thigh_l calf_l foot_l ball_l hip abdomen chest neck head leftEye rCollar rShldr rForeArm rHand
    rThumb1 rThumb2 rIndex1 rIndex2 rMid1 rRing1 rPinky1 lCollar rButtock rThigh rShin rFoot
    Armature Root Hips Spine Chest UpperChest Neck Head LeftEye Jaw LeftUpperLeg LeftLowerLeg
    LeftFoot LeftToes LeftShoulder LeftUpperArm LeftLowerArm LeftHand LeftThumbProximal
    LeftThumbIntermediate LeftThumbDistal LeftIndexProximal LeftMiddleProximal LeftRingProximal
    LeftLittleProximal Hips Chest Chest2 Neck Head Head_End LeftCollar LeftShoulder LeftElbow
    LeftWrist LeftWrist_End RightCollar LeftUpArm LeftLowArm LeftHip LeftKnee LeftAnkle LeftToe
    LeftToe_End RightHip mixamorig:Hips HeadTop_End Reference LeftFingerBase LeftInHandIndex Hips
    Spine Spine1 Spine2 Spine3 Neck Neck1 Head Head_End LeftShoulder LeftArm LeftForeArm LeftHand
    LeftHandThumb1 LeftHandThumb2 LeftHandThumb3 LeftHandThumb3_End LeftHandIndex1 LeftHandIndex2
    LeftHandIndex3 LeftHandIndex3_End LeftHandMiddle1 LeftHandRing1 LeftHandPinky1 RightShoulder
    RightArm RightForeArm RightHand LeftUpLeg LeftLeg LeftFoot LeftToeBase LeftToeBase_End
    RightUpLeg RightLeg RightFoot RightToeBase RightToeBase_End""".split()
ENDING = """
hscene;Np0;r0 1 0 0;s2 2 2;i0123456789abcdef;Pk1;bactive;j0;z1;Mmplume.scene;v1;Mmsparse-updates;
v1;e0.001;l0.0001;$
h;f100;Pk2;j0;Pk2;j2;Mmorigin/;v1;Mmtime-column;vtime;Mmtime-origin;v1;Mmtime-unit;vms;Mmup;vz;
e0.001;l0.0001;$
h;f24;Nnnode_0;p0;r-0.70710677 0 0 0.70710677;s0.99999994 1.0000001 1;Pk2;j2;Pk3;j0;Pk4;j0;
Mmcharacter;v;Mmface-names;varkit;Mmkeyframed;vyes;e0.001;l0.0001;$
h;f60;PbEyeBlinkLeft;PbRightEyeRoll;Mmcsv;vlivelink;Mmcsv.blank-rows;v60/1 0;Mmtimecode;
v00:00:00:00.000;e0.001;l0.0001;$
u0.01;h;f30;NnHips;p0;NnSpine;t0 10 0;NnLeftUpLeg;p4;t9.5 -2.25 0;NnRightUpLeg;p6;t-9.5 -2.25 0;
Pk2;j0;Pk3;j0;Pk3;j2;Pk3;j2;Pk3;j2;Pk3;j4;Pk3;j2;Mmbvh.angles;v30 1 0;Mmbvh.angles/Hips;
v0 0 90 180,10 -180 -90 0;Mmbvh.channels;vzyx;Mmbvh.channels/Hips;vXYZyxz;Mmbvh.frame-time;
v0.033333;Mmunit;v0.01;e0.001;l0.0001;$
"""

ARKIT = [name[0].lower() + name[1:] for name in VALUES[:52]]
ROWS = ("Pb", EXPRESSIONS + ARKIT + VALUES), ("Mmhumanoid/", HUMANOID), ("Nn", BONES)
LINES = "".join(f"{prefix}{name};" for prefix, names in ROWS for name in names)
DICTIONARY = (LINES + ENDING.replace("\n", "")).replace(";", "\n").replace("$", "\0").encode()
