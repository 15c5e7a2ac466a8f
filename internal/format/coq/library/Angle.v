(* Sums of angles. Adding angles multiplies complex numbers, so the direction of a sum of arc tangents and right angles is a pair of polynomials. *)
From Epsnet Require Export Search.

(* An angle, and some vector that points that way. *)
Record direction := Direction { angle : polynomial; across : polynomial; up : polynomial }.

Definition points (env : node_id -> R) (d : direction) :=
  exists length, 0 < length /\ eval env (across d) = length * cos (eval env (angle d)) /\ eval env (up d) = length * sin (eval env (angle d)).

Definition east := Direction [] (const 1) [].
Definition mirrored d := Direction ([] - angle d) (across d) ([] - up d).
Definition turned d e := Direction (angle d + angle e) (across d * across e - up d * up e) (across d * up e + up d * across e).

(* The node π stands for a right angle. *)
Definition direction_of (g : graph) (n : node_id) : direction :=
  match node_at g n with
  | Some NPi => Direction (const (1 # 2) * var n) [] (const 1)
  | Some (NApply Atan a) => Direction (var n) (const 1) (var a)
  | _ => east
  end.

(* A node with true is added, and one with false is subtracted. *)
Definition total_direction (g : graph) : list (node_id * bool) -> direction :=
  fold_right (fun (turn : node_id * bool) => let d := direction_of g (fst turn) in turned (if snd turn then d else mirrored d)) east.

Lemma east_points env : points env east.
Proof. exists 1. cbn [east angle across up]. autorewrite with eval. rewrite cos_0, sin_0. lra. Qed.

Lemma mirrored_points env d : points env d -> points env (mirrored d).
Proof.
  intros (l & L & A & U). exists l. cbn [mirrored angle across up]. autorewrite with eval. rewrite !Rminus_0_l, cos_neg, sin_neg. lra.
Qed.

Lemma turned_points env d e : points env d -> points env e -> points env (turned d e).
Proof.
  intros (l & L & A & U) (m & M & B & V). exists (l * m). cbn [turned angle across up]. autorewrite with eval.
  rewrite cos_plus, sin_plus, A, U, B, V. repeat split; [now apply Rmult_lt_0_compat | ring | ring].
Qed.

Lemma direction_points point env g n : satisfies point env g -> points env (direction_of g n).
Proof.
  intros S. unfold direction_of. destruct node_at as [[]|] eqn:N; try apply east_points; [|destruct f; try apply east_points]; apply S in N.
  - exists 1. cbn [angle across up]. autorewrite with eval. replace (Q2R (1 # 2) * env n) with (PI / 2) by (rewrite N; unfold Q2R; simpl; lra).
    rewrite cos_PI2, sin_PI2. lra.
  - assert (L : 0 < sqrt (1 + (env a)²)) by (apply sqrt_lt_R0; generalize (Rle_0_sqr (env a)); lra).
    eexists. split; [exact L|]. cbn [angle across up]. autorewrite with eval. rewrite N. simpl. rewrite cos_atan, sin_atan. split; field; lra.
Qed.

(* A level direction whose angle is less than π in size has the angle 0. *)
Lemma level_angle point env g turns : satisfies point env g -> let d := total_direction g turns in
  eval env (up d) = 0 -> Rabs (eval env (angle d)) < PI -> eval env (angle d) = 0.
Proof.
  intros S d Level [Below Above]%Rabs_def2. assert (points env d) as (l & L & _ & U).
  { subst d. clear - S. induction turns as [|[n []] turns IH]; [apply east_points|..]; apply turned_points; trivial;
      [|apply mirrored_points]; now apply (direction_points point). }
  rewrite Level in U. destruct (Rtotal_order (eval env (angle d)) 0) as [Negative|[Zero|Positive]]; trivial.
  - generalize (sin_lt_0_var _ Above Negative). nra.
  - generalize (sin_gt_0 _ Positive Below). nra.
Qed.
