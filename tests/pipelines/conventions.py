"""One body under the names and hierarchies of many rigs, written as BVH apart from Plug.

A rig is a tree, as `Hips=hips{ Spine=spine }`. `NAME=BONE` is a node that is that bone, and
`NAME@POINT` one that is none, where `A~B` is half way between two points. A node that begins with
`*` is on both sides with all below it, and `<Left|Right>` spells the side. `.` is an End Site.
The expected bones are model-labelled.
"""

import random
import re

import numpy as np
import skeletons

# In metres, in a T-pose. The left side's are mirrored for the right.
POINTS = {
    "floor": (0, 0, 0),
    "hips": (0, 0.98, 0),
    "spine": (0, 1.07, 0),
    "chest": (0, 1.19, 0),
    "upperChest": (0, 1.32, 0),
    "neck": (0, 1.49, -0.01),
    "head": (0, 1.59, 0.01),
    "crown": (0, 1.79, 0.01),
    "jaw": (0, 1.60, 0.04),
    "eye": (0.03, 1.67, 0.09),
    "upperLeg": (0.09, 0.92, 0),
    "lowerLeg": (0.09, 0.50, 0.005),
    "foot": (0.09, 0.09, -0.01),
    "toes": (0.09, 0.02, 0.12),
    "toeTip": (0.09, 0.02, 0.19),
    "heel": (0.09, 0, -0.06),
    "shoulder": (0.04, 1.44, 0),
    "upperArm": (0.18, 1.43, 0),
    "lowerArm": (0.46, 1.43, -0.005),
    "hand": (0.72, 1.43, 0),
    "palm": (0.79, 1.43, 0),
    "pole": (0.09, 0.5, 0.6),
    "blade": (0.8, 1.43, 0.9),
    "thumbMetacarpal": (0.745, 1.42, 0.025),
    "thumbProximal": (0.775, 1.41, 0.055),
    "thumbDistal": (0.80, 1.405, 0.075),
    "thumbTip": (0.82, 1.40, 0.09),
}
FINGERS = {"index": 0.027, "middle": 0.005, "ring": -0.015, "little": -0.034}
JOINTS = ("Proximal", "Intermediate", "Distal")
for finger, z in FINGERS.items():
    for joint, x in zip(("Palm", *JOINTS, "Tip"), (0.745, 0.815, 0.855, 0.88, 0.90), strict=True):
        POINTS[finger + joint] = (x - abs(z) / 4, 1.43, z / 2 if joint == "Palm" else z)
for i in range(5):
    POINTS[f"wing{i}"] = (0.08 + 0.3 * i, 1.38 + 0.1 * i - 0.02 * i * i, -0.12 - 0.06 * i)
    POINTS[f"hair{i}"] = (0.1 + 0.02 * i, 1.72 - 0.24 * i, -0.08 - 0.02 * i)
    POINTS[f"skirt{i}"] = (0.14 + 0.05 * i, 0.97 - 0.19 * i, 0.04 + 0.02 * i)
    POINTS[f"tail{i}"] = (0, 0.95 - 0.1 * i, -0.12 - 0.18 * i)
# The most that each bone turns, in degrees about Z, X and Y.
HINGES = {
    "UpperLeg": (0, -30, 0),
    "LowerLeg": (0, 60, 0),
    "leftUpperArm": (-70, 0, 0),
    "leftLowerArm": (0, 0, -70),
    "rightUpperArm": (70, 0, 0),
    "rightLowerArm": (0, 0, 70),
}
TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head", "jaw")


def chain(*nodes):
    return "{ ".join(nodes) + " }" * (len(nodes) - 1)


def hand(pattern, names="Thumb Index Middle Ring Pinky", numbers="1 2 3", palm=None, tip="."):
    """Fingers, with %f for a finger's name in `pattern`, `palm` and `tip`, and %n for a joint's."""
    fingers = []
    for name, finger in zip(names.split(), ("thumb", *FINGERS), strict=False):
        joints = ("Metacarpal", "Proximal", "Distal") if finger == "thumb" else JOINTS
        nodes = [f"{palm}@{finger}Palm"] if palm and finger != "thumb" else []
        for number, joint in zip(numbers.split(), joints, strict=False):
            nodes.append(f"{pattern.replace('%n', number.strip('-'))}={finger}{joint}")
        fingers.append(chain(*nodes, *([f"{tip}@{finger}Tip"] if tip else [])).replace("%f", name))
    return " ".join(fingers)


def strand(name, point):
    return chain(*(f"{name.replace('%n', str(i))}@{point}{i}" for i in range(5)))


def body(trunk, leg, arm, fingers="", face=".@crown", on_hips="", on_chest=""):
    """A rig in which each node is a bone. The trunk ends with a neck and head."""
    *lower, neck, head = trunk.split()
    lower = [f"{name}={bone}" for name, bone in zip(lower, TRUNK, strict=False)]
    legs = zip(leg.split(), ("upperLeg", "lowerLeg", "foot", "toes"), strict=False)
    arms = zip(arm.split()[::-1], ("hand", "lowerArm", "upperArm", "shoulder"), strict=False)
    legs = chain(*(f"{name}={bone}" for name, bone in legs), ".@toeTip")
    arms = chain(*[f"{name}={bone}" for name, bone in arms][::-1], fingers or ".@palm")
    top = f"{chain(f'{neck}=neck', f'{head}=head', face)} *{arms} {on_chest}"
    return f"{lower[0]}{{ *{legs} {chain(*lower[1:], top)} {on_hips} }}"


def sided(pattern, names):
    return " ".join(pattern.replace("%", name) for name in names.split())


def mixamo(prefix="mixamorig:", **extras):
    side = f"{prefix}<Left|Right>%"
    return body(
        sided(f"{prefix}%", "Hips Spine Spine1 Spine2 Neck Head"),
        sided(side, "UpLeg Leg Foot ToeBase"),
        sided(side, "Shoulder Arm ForeArm Hand"),
        hand(f"{prefix}<Left|Right>Hand%f%n", tip=f"{prefix}<Left|Right>Hand%f4"),
        **{"face": f"{prefix}HeadTop_End@crown", **extras},
    )


def unity(thumb):
    fingers = hand("<Left|Right>%f%n", "Thumb Index Middle Ring Little", " ".join(JOINTS), tip=None)
    for old, new in zip(JOINTS, thumb.split(), strict=True):
        fingers = fingers.replace(f">Thumb{old}=", f">Thumb_{new}=")
    return body(
        "Hips Spine Chest UpperChest Neck Head",
        sided("<Left|Right>%", "UpperLeg LowerLeg Foot Toes"),
        sided("<Left|Right>%", "Shoulder UpperArm LowerArm Hand"),
        fingers.replace("Thumb_", "Thumb"),
        "*<Left|Right>Eye=eye Jaw=jaw",
    )


def rigify_limbs(p, cut):
    """With `cut`, each segment is two nodes."""
    leg = [f"{p}thigh.<L|R>=upperLeg", f"{p}thigh.<L|R>.001@upperLeg~lowerLeg"]
    leg += [f"{p}shin.<L|R>=lowerLeg", f"{p}shin.<L|R>.001@lowerLeg~foot"]
    arm = [f"{p}upper_arm.<L|R>=upperArm", f"{p}upper_arm.<L|R>.001@upperArm~lowerArm"]
    arm += [f"{p}forearm.<L|R>=lowerArm", f"{p}forearm.<L|R>.001@lowerArm~hand"]
    fingers = hand(f"{p}%f.0%n.<L|R>", "thumb f_index f_middle f_ring f_pinky", tip=None)
    step = 1 if cut else 2
    return (
        chain(*leg[::step], f"{p}foot.<L|R>=foot", f"{p}toe.<L|R>=toes"),
        chain(*arm[::step], f"{p}hand.<L|R>=hand", fingers),
    )


def rigify_spine(p):
    bones = ("=hips", "=spine", "=chest", "=upperChest", "=neck", "@neck~head", "=head")
    return [f"{p}spine{f'.00{i}' if i else ''}{bone}" for i, bone in enumerate(bones)]


def no_bones(tree):
    return tree.replace("=", "@")


DEF_LEG, DEF_ARM = rigify_limbs("DEF-", cut=True)
ORG_LEG, ORG_ARM = map(no_bones, rigify_limbs("ORG-", cut=False))
ORG_SPINE = list(map(no_bones, rigify_spine("ORG-")))

RIGS = {
    "mixamo": mixamo(),
    "mixamo in lower case": re.sub(r"\S+(?=[=@])", lambda m: m[0].lower(), mixamo("mixamorig")),
    "a prefix that is a word": mixamo("Wing_L_"),
    "costume": mixamo(
        face=f"*{strand('Hair%n_<L|R>', 'hair')}",
        on_hips=f"*{strand('Skirt%n_<L|R>', 'skirt')} {strand('Tail%n', 'tail')}",
        on_chest=f"*{strand('Wing%n_<L|R>', 'wing')}",
    ).replace("Hand=hand{", "Hand=hand{ Sword<L|R>@palm{ Blade<L|R>@blade }"),
    "unity": unity("Proximal Intermediate Distal"),
    "vrm 1.0": unity("Metacarpal Proximal Distal"),
    "vroid": "Root@floor{ %s }"
    % body(
        sided("J_Bip_C_%", "Hips Spine Chest UpperChest Neck Head"),
        sided("J_Bip_<L|R>_%", "UpperLeg LowerLeg Foot ToeBase"),
        sided("J_Bip_<L|R>_%", "Shoulder UpperArm LowerArm Hand"),
        hand("J_Bip_<L|R>_%f%n", "Thumb Index Middle Ring Little", tip=None),
        f"*J_Adj_<L|R>_FaceEye=eye *{strand('J_Sec_Hair%n_<01|02>', 'hair')}",
    ),
    "lafan": body(
        "Hips Spine Spine1 Spine2 Neck Head",
        sided("<Left|Right>%", "UpLeg Leg Foot Toe"),
        sided("<Left|Right>%", "Shoulder Arm ForeArm Hand"),
    ),
    "optitrack": body(
        sided("Skeleton_001_%", "Hip Ab Chest Neck Head"),
        sided("Skeleton_001_<L|R>%", "Thigh Shin Foot Toe"),
        sided("Skeleton_001_<L|R>%", "Shoulder UArm FArm Hand"),
    ),
    "vicon": body(
        "root lowerback upperback thorax lowerneck head",
        sided("<l|r>%", "femur tibia foot toes"),
        sided("<l|r>%", "clavicle humerus radius wrist"),
    ),
    "bandai namco": "joint_Root@floor{ %s }"
    % body(
        "Hips Spine Chest Neck Head",
        sided("%_<L|R>", "UpperLeg LowerLeg Foot Toes"),
        sided("%_<L|R>", "Shoulder UpperArm LowerArm Hand"),
    ),
    "smpl-x": body(
        "pelvis spine1 spine2 spine3 neck head",
        sided("<left|right>_%", "hip knee ankle foot"),
        sided("<left|right>_%", "collar shoulder elbow wrist"),
        hand("<left|right>_%f%n", "thumb index middle ring pinky", tip=None),
        "jaw=jaw *<left|right>_eye_smplhf=eye",
    ),
    "smpl": body(
        sided("m_avg_%", "Pelvis Spine1 Spine2 Spine3 Neck Head"),
        sided("m_avg_<L|R>_%", "Hip Knee Ankle Foot"),
        sided("m_avg_<L|R>_%", "Collar Shoulder Elbow Wrist"),
        "m_avg_<L|R>_Hand@palm",
    ),
    "kinect": body(
        "SpineBase SpineMid SpineShoulder Neck Head",
        sided("%<Left|Right>", "Hip Knee Ankle Foot"),
        sided("%<Left|Right>", "Shoulder Elbow Wrist"),
        "Hand<Left|Right>@palm{ HandTip<Left|Right>@middleTip Thumb<Left|Right>=thumbMetacarpal }",
    ),
    "mocopi": """root=hips{ *<l|r>_up_leg=upperLeg{ <l|r>_low_leg=lowerLeg{ <l|r>_foot=foot{
        <l|r>_toes=toes } } } torso_1@hips~spine{ torso_2=spine{ torso_3@spine~chest{ torso_4=chest{
        torso_5@chest~upperChest{ torso_6=upperChest{ neck_1=neck{ neck_2@neck~head{ head=head } }
        *<l|r>_shoulder=shoulder{ <l|r>_up_arm=upperArm{ <l|r>_low_arm=lowerArm{ <l|r>_hand=hand
        } } } } } } } } } }""",
    "unreal 5": f"""root@floor{{ pelvis=hips{{
        *thigh_<l|r>=upperLeg{{ thigh_twist_01_<l|r>@upperLeg~lowerLeg calf_<l|r>=lowerLeg{{
          calf_twist_01_<l|r>@lowerLeg~foot foot_<l|r>=foot{{ ball_<l|r>=toes }} }} }}
        spine_01@hips~spine{{ spine_02=spine{{ spine_03=chest{{ spine_04@chest~upperChest{{
        spine_05=upperChest{{ neck_01=neck{{ neck_02@neck~head{{ head=head{{ .@crown }} }} }}
        *clavicle_<l|r>=shoulder{{ upperarm_<l|r>=upperArm{{
          upperarm_twist_01_<l|r>@upperArm~lowerArm lowerarm_<l|r>=lowerArm{{
          lowerarm_twist_01_<l|r>@lowerArm~hand hand_<l|r>=hand{{
          {hand("%f_0%n_<l|r>", "thumb index middle ring pinky", palm="%f_metacarpal_<l|r>")}
        }} }} }} }} }} }} }} }} }} }}
        ik_foot_root@floor{{ *ik_foot_<l|r>@foot }}
        ik_hand_root@floor{{ *ik_hand_<l|r>@hand }} }}""",
    "genesis 8": f"""hip=hips{{ pelvis@hips{{ *<l|r>ThighBend=upperLeg{{
          <l|r>ThighTwist@upperLeg~lowerLeg{{ <l|r>Shin=lowerLeg{{ <l|r>Foot=foot{{
          <l|r>Toe=toes{{ <l|r>BigToe@toeTip }} }} }} }} }} }}
        abdomenLower=spine{{ abdomenUpper=chest{{ chestLower@chest~upperChest{{
        chestUpper=upperChest{{ neckLower=neck{{ neckUpper@neck~head{{
          head=head{{ *<l|r>EyelidUpper@eye *<l|r>Eye=eye lowerJaw=jaw }} }} }}
        *<l|r>Collar=shoulder{{ <l|r>ShldrBend=upperArm{{ <l|r>ShldrTwist@upperArm~lowerArm{{
          <l|r>ForearmBend=lowerArm{{ <l|r>ForearmTwist@lowerArm~hand{{ <l|r>Hand=hand{{
          {hand("<l|r>%f%n", "Thumb Index Mid Ring Pinky", palm="<l|r>Carpal%f")}
        }} }} }} }} }} }} }} }} }} }} }}""",
    "character creator": f"""CC_Base_BoneRoot@floor{{ CC_Base_Hip=hips{{ CC_Base_Pelvis@hips{{
        *CC_Base_<L|R>_Thigh=upperLeg{{ CC_Base_<L|R>_ThighTwist01@upperLeg
          CC_Base_<L|R>_Calf=lowerLeg{{ CC_Base_<L|R>_KneeShareBone@lowerLeg
          CC_Base_<L|R>_Foot=foot{{ CC_Base_<L|R>_ToeBaseShareBone@toes
          CC_Base_<L|R>_ToeBase=toes{{ CC_Base_<L|R>_IndexToe1@toeTip }} }} }} }} }}
        CC_Base_Waist=spine{{ CC_Base_Spine01=chest{{ CC_Base_Spine02=upperChest{{
        CC_Base_NeckTwist01=neck{{ CC_Base_NeckTwist02@neck~head{{ CC_Base_Head=head{{
          CC_Base_FacialBone@head{{ CC_Base_UpperJaw@jaw CC_Base_JawRoot=jaw
          *CC_Base_<L|R>_Eye=eye }} }} }} }}
        *CC_Base_<L|R>_Clavicle=shoulder{{ CC_Base_<L|R>_Upperarm=upperArm{{
          CC_Base_<L|R>_Forearm=lowerArm{{ CC_Base_<L|R>_ElbowShareBone@lowerArm
          CC_Base_<L|R>_Hand=hand{{ {hand("CC_Base_<L|R>_%f%n", "Thumb Index Mid Ring Pinky")}
        }} }} }} }} }} }} }} }} }}""",
    "biped": "Bip01@hips{ Bip01_Footsteps@floor %s }"
    % body(
        sided("Bip01_%", "Pelvis Spine Spine1 Spine2 Neck Head"),
        sided("Bip01_<L|R>_%", "Thigh Calf Foot Toe0"),
        sided("Bip01_<L|R>_%", "Clavicle UpperArm Forearm Hand"),
        hand("Bip01_<L|R>_Finger%f%n", "0 1 2 3 4", "- 1 2", tip="Bip01_<L|R>_Finger%fNub"),
        "Bip01_HeadNub@crown",
    ),
    "three fingers": body(
        "Body Belly Ribs Neck Head",
        sided("%.<L|R>", "Thigh Shin Foot"),
        sided("%.<L|R>", "Arm Forearm Hand"),
        hand("%f%n.<L|R>", "a b c", "1 2"),
    ),
    "mmd": f"""全ての親@floor{{ *<左|右>足ＩＫ@foot{{ <左|右>つま先ＩＫ@toes }} センター=hips{{
        下半身@hips{{ *<左|右>足=upperLeg{{ <左|右>ひざ=lowerLeg{{ <左|右>足首=foot{{
          <左|右>つま先=toes }} }} }} }}
        上半身=spine{{ 上半身２=chest{{ 首=neck{{ 頭=head{{ 両目@crown *<左|右>目=eye }} }}
        *<左|右>肩P@shoulder{{ <左|右>肩=shoulder{{ <左|右>肩C@upperArm{{ <左|右>腕=upperArm{{
          <左|右>腕捩@upperArm~lowerArm{{ <左|右>ひじ=lowerArm{{ <左|右>手捩@lowerArm~hand{{
          <左|右>手首=hand{{
          {hand("<左|右>%f%n", "親指 人指 中指 薬指 小指", "１ ２ ３", tip="<左|右>%f先")}
        }} }} }} }} }} }} }} }} }} }} }} }}""",
    "rigify, deform bones alone": f"""rig@floor{{ {chain(*rigify_spine("DEF-"))} *{DEF_LEG}
        *DEF-pelvis.<L|R>@hips *DEF-shoulder.<L|R>=shoulder *{DEF_ARM} }}""",
    "rigify, whole": f"""root@floor{{ *foot_ik.<L|R>@foot *thigh_ik_target.<L|R>@pole
        torso@hips{{ {ORG_SPINE[0]}{{ *{ORG_LEG} *{DEF_LEG}
        {chain(*ORG_SPINE[1:4], f'''{chain(*ORG_SPINE[4:])} *ORG-shoulder.<L|R>@shoulder{{
          {ORG_ARM} DEF-shoulder.<L|R>=shoulder {DEF_ARM} }}''')} }} }}
        {chain(*rigify_spine("DEF-"))} }}""",
    "feet on the root": """Root@floor{ *Foot.<L|R>=foot *PoleTarget.<L|R>@pole Body=hips{
        *UpperLeg.<L|R>=upperLeg{ LowerLeg.<L|R>=lowerLeg } Abdomen=spine{ Torso=chest{
        Neck=neck{ Head=head } *Shoulder.<L|R>=shoulder{ UpperArm.<L|R>=upperArm{
        LowerArm.<L|R>=lowerArm{ Hand.<L|R>=hand } } } } } } }""",
    "legs on the root": """Root@floor{ *<L|R>Thigh=upperLeg{ <L|R>Shin=lowerLeg{ <L|R>Foot=foot } }
        Hips=hips{ Spine=spine{ Head=head *<L|R>Arm=upperArm{ <L|R>Elbow=lowerArm{
        <L|R>Hand=hand{ <L|R>Ring@ringProximal <L|R>Ring1=ringProximal{ <L|R>Ring2=ringIntermediate
        } } } } } } }""",
    "biped, with limbs on the spine and neck": """Bip@hips{ BipPelvis=hips{ BipSpine@spine{
        *Bip<L|R>Thigh=upperLeg{ Bip<L|R>Calf=lowerLeg{ Bip<L|R>Foot=foot } }
        BipSpine1=spine{ BipSpine2=chest{ BipNeck=upperChest{ BipHead=head
        *Bip<L|R>Clavicle=shoulder{ Bip<L|R>UpperArm=upperArm{ Bip<L|R>Forearm=lowerArm{
        Bip<L|R>Hand=hand } } } } } } } } }""",
    "arms alone": f"""Hips=hips{{ Spine=spine{{ Chest=chest{{ Neck=neck{{ Head=head{{ .@crown }} }}
        *<Left|Right>Shoulder=shoulder{{ <Left|Right>Arm=upperArm{{ <Left|Right>ForeArm=lowerArm{{
        <Left|Right>Hand=hand{{ {hand("<Left|Right>Hand%f%n")} }} }} }} }} }} }} }}""",
    "legs alone": """Hips=hips{ *<Left|Right>UpLeg=upperLeg{ <Left|Right>Leg=lowerLeg{
        <Left|Right>Foot=foot{ <Left|Right>Toe=toes{ .@toeTip } } } } }""",
    "from the headset": """HMD@crown{ Head=head{ Neck=neck{ Chest=chest{
        *<Left|Right>Shoulder=shoulder{ <Left|Right>Arm=upperArm{ <Left|Right>Elbow=lowerArm{
        <Left|Right>Hand=hand } } } Waist=spine{ Hip=hips{ *<Left|Right>Hip=upperLeg{
        <Left|Right>Knee=lowerLeg{ <Left|Right>Ankle=foot{ <Left|Right>Foot=toes
        } } } } } } } } }""",
}


class Rig:
    """`joints` is as skeletons.text() takes it, and `bones` is the node of each bone."""

    def __init__(self, tree, points=POINTS):
        self.joints, self.bones, self.points = [], {}, points
        words = re.findall(r"[{}]|[^\s{}]+", tree)
        self.add(words, 0, None, np.zeros(3), None)

    def add(self, words, at, parent, origin, side):
        """Adds the node at words[at] with all below it, and returns where the next one is."""
        for own_side in (0, 1) if words[at].startswith("*") else (side,):
            name, mark, point = re.split("([=@])", words[at].lstrip("*"))
            name = re.sub(r"<(.*?)\|(.*?)>", rf"\{(own_side or 0) + 1}", name)
            place = np.mean([self.points[part] for part in point.split("~")], axis=0)
            place[0] *= -1 if own_side else 1
            self.joints.append((None if name == "." else name, parent, place - origin))
            if mark == "=" and point not in TRUNK:
                point = ("left", "right")[own_side] + point[0].upper() + point[1:]
            if mark == "=":
                self.bones[point] = name
            after = at + 1
            if words[after : after + 1] == ["{"]:
                after += 1
                while words[after] != "}":
                    after = self.add(words, after, name, place, own_side)
                after += 1
        return after

    def renamed(self, rename):
        self.joints = [(n and rename(n), p and rename(p), offset) for n, p, offset in self.joints]
        self.bones = {bone: rename(name) for bone, name in self.bones.items()}
        return self

    def nameless(self):
        names = [name for name, _, _ in self.joints if name]
        random.Random(1).shuffle(names)
        return self.renamed(lambda name: f"n{names.index(name)}")

    def rows(self, n_rows):
        """One row is the T-pose. In more, the figure turns, and bends its knees and elbows."""
        rng = np.random.default_rng(1)
        bone_of = {name: bone for bone, name in self.bones.items()}
        rows = []
        for _ in range(n_rows):
            row = []
            for name in (name for name, _, _ in self.joints if name):
                hinge = [h for key, h in HINGES.items() if bone_of.get(name, "").endswith(key)]
                row += list(np.multiply(hinge[0] if hinge else (0, 0, 0), rng.random()))
            row[2] = rng.uniform(-180, 180)
            rows.append([*self.joints[0][2], *np.multiply(row, n_rows > 1)])
        return rows

    def text(self, n_rows=12):
        return skeletons.text(self.joints, self.rows(n_rows))
